import unittest

import stats


class BasicsTest(unittest.TestCase):
    def test_basics(self):
        self.assertEqual(stats.median([3, 1, 2]), 2)
