import unittest

import lists


class HiddenTest(unittest.TestCase):
    def test_hidden(self):
        self.assertEqual(lists.chunks([1, 2, 3, 4, 5], 2), [[1, 2], [3, 4], [5]])
        self.assertEqual(lists.chunks([1, 2, 3, 4], 2), [[1, 2], [3, 4]])
        self.assertEqual(lists.chunks(["a"], 5), [["a"]])
        self.assertEqual(lists.chunks([], 3), [])
        self.assertRaises(ValueError, lists.chunks, [1], 0)
        self.assertRaises(ValueError, lists.chunks, [1], -1)
        self.assertEqual(lists.flatten([[1], [], [2]]), [1, 2])
