import unittest

import durations


class BasicsTest(unittest.TestCase):
    def test_basics(self):
        self.assertEqual(durations.seconds("2m"), 120)
