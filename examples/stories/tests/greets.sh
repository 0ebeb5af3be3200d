#!/bin/sh
sh greet.sh Ada | grep -q "^Hello"
