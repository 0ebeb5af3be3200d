import unittest

import shipping


class BasicsTest(unittest.TestCase):
    def test_basics(self):
        self.assertEqual(shipping.price("city", 2), 240)
