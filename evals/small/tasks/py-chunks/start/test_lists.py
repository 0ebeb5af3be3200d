import unittest

import lists


class BasicsTest(unittest.TestCase):
    def test_basics(self):
        self.assertEqual(lists.flatten([[1], [2, 3]]), [1, 2, 3])
