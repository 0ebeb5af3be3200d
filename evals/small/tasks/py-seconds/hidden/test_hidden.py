import unittest

import durations


class HiddenTest(unittest.TestCase):
    def test_hidden(self):
        for text, want in {"90s": 90, "0s": 0, "1h30m": 5400, "1h1s": 3601, "10h2m3s": 36123}.items():
            self.assertEqual(durations.seconds(text), want, text)
        for text in ("", "5", "h", "1d", "1s1m", "1m1m", "1h x", "-1s"):
            self.assertRaises(ValueError, durations.seconds, text)
