import unittest

import years


class BasicsTest(unittest.TestCase):
    def test_basics(self):
        self.assertTrue(years.is_leap(2024))
        self.assertFalse(years.is_leap(2023))
