import unittest

import years


class HiddenTest(unittest.TestCase):
    def test_hidden(self):
        for year in (1600, 1996, 2000, 2400):
            self.assertTrue(years.is_leap(year), year)
        for year in (1700, 1900, 1999, 2002, 2100):
            self.assertFalse(years.is_leap(year), year)
