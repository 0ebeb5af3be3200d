import unittest

import stats


class HiddenTest(unittest.TestCase):
    def test_hidden(self):
        self.assertEqual(stats.median([7]), 7)
        self.assertEqual(stats.median([9, -1, 4]), 4)
        values = [4, 1, 3, 2]
        self.assertEqual(stats.median(values), 2.5)
        self.assertEqual(values, [4, 1, 3, 2])
        self.assertRaises(ValueError, stats.median, [])
