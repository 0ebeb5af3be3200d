package driver

func inspectProcess(int) (p process, parent int, ok bool) { return process{}, 0, false }

func environmentOf(int) []byte { return nil }
