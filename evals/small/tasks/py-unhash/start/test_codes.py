import unittest

import codes


class BasicsTest(unittest.TestCase):
    def test_basics(self):
        self.assertEqual(codes.checksum("ab"), 195)
