// Command ralphflow drives AI coding agents through workflows of DO→CHECK steps.
package main

import (
	"os"

	"github.com/ralphflow/ralphflow/internal/cli"
	"github.com/ralphflow/ralphflow/internal/proc"
	"github.com/ralphflow/ralphflow/internal/ruflo/script"
)

func main() {
	proc.ServeWatchdog()
	script.ServeChild()
	os.Exit(cli.Main(os.Args[1:], cli.Process{In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Env: os.Environ()}))
}
