// Command ralphflow-cluster runs ralphflow's workflows on many machines, through Temporal.
package main

import (
	"os"

	"github.com/ralphflow/ralphflow/internal/cli"
	"github.com/ralphflow/ralphflow/internal/cluster"
	"github.com/ralphflow/ralphflow/internal/proc"
)

func main() {
	proc.ServeWatchdog()
	os.Exit(cli.Main(os.Args[1:], cli.Process{In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Env: os.Environ(), Cluster: &cluster.Cluster{}}))
}
