package main

import (
	"os"
	"testing"
)

func TestTheReferenceIsUpToDate(t *testing.T) {
	if page, err := os.ReadFile("../../docs/reference.md"); err != nil || string(page) != reference() {
		t.Errorf("docs/reference.md is not what the commands say (%v). Run: just reference", err)
	}
}
