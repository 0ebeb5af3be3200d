package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/spf13/pflag"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/temporal"

	"github.com/ralphflow/ralphflow/internal/driver"
)

// patience is how long the server, or any worker, may take to answer before a person is told.
const patience = 10 * time.Second

// Cluster is one process's way to Temporal. It connects when it first has to.
type Cluster struct {
	env driver.Env
	// say tells the person a line.
	say func(format string, args ...any)
	// log, if set, gets the warnings of Temporal's SDK.
	log slog.Handler

	address, namespace, apiKey, profile, taskQueue string
	tls                                            envconfig.ClientConfigTLS
	useTLS                                         bool

	remote        string
	workerTimeout time.Duration
	historyLength int

	slots int
	dir   string

	temporal client.Client
	at       driver.Whereabouts
	mirrors  map[string]*driver.Mirror
	// failed has the remotes that this command has given up on.
	failed []string
}

// Configure adds the flags of all commands, of start and of worker.
func (c *Cluster) Configure(env driver.Env, say func(format string, args ...any), all, start, worker *pflag.FlagSet) {
	c.env, c.say = env, say
	all.StringVar(&c.address, "temporal", "", "the server's `HOST:PORT` (default: TEMPORAL_ADDRESS, the profile's, the run's, or localhost:7233)")
	all.StringVar(&c.namespace, "namespace", "", "Temporal's `NAMESPACE` (default: TEMPORAL_NAMESPACE, the profile's, the run's, or default)")
	all.StringVar(&c.taskQueue, "task-queue", cmp.Or(c.env.Get("TEMPORAL_TASK_QUEUE"), "ralphflow"), "the `QUEUE` that a new run goes to, and that a worker serves")
	all.StringVar(&c.profile, "profile", "", "use this `PROFILE` of temporal.toml (default: TEMPORAL_PROFILE)")
	all.StringVar(&c.apiKey, "api-key", "", "Temporal's `KEY`; TEMPORAL_API_KEY keeps it out of the process list")
	all.BoolVar(&c.useTLS, "tls", false, "use TLS, as a key or any --tls-* flag also does")
	all.StringVar(&c.tls.ClientCertPath, "tls-cert-path", "", "the client's certificate `FILE`")
	all.StringVar(&c.tls.ClientKeyPath, "tls-key-path", "", "the client's private key `FILE`")
	all.StringVar(&c.tls.ServerCACertPath, "tls-ca-path", "", "the `FILE` of the server's certificate authority")
	all.StringVar(&c.tls.ServerName, "tls-server-name", "", "the `NAME` that the server's certificate has")

	start.StringVar(&c.remote, "remote", "origin", "the git remote that every worker can reach: a name, or a `URL`")
	start.DurationVar(&c.workerTimeout, "worker-timeout", defaultWorkerTimeout, "give a worker's task to another after this `TIME` of silence")
	start.IntVar(&c.historyLength, "history-length", defaultHistoryLength, "move to a new history after `N` of Temporal's events")

	worker.IntVar(&c.slots, "slots", 2, "run at most `N` agents at once, and as many checks")
	worker.StringVar(&c.dir, "dir", "", "keep clones and working folders in `FOLDER` (default: workers in ralphflow's state folder)")
}

// connect falls back on where a run was last found.
func (c *Cluster) connect(ctx context.Context, known driver.Whereabouts) error {
	profile, err := envconfig.LoadClientConfigProfile(envconfig.LoadClientConfigProfileOptions{ConfigFileProfile: c.profile})
	if err != nil {
		return driver.Usagef("Temporal's settings: %w", err)
	}
	profile.Address = cmp.Or(c.address, profile.Address, known.Temporal, client.DefaultHostPort)
	profile.Namespace = cmp.Or(c.namespace, profile.Namespace, known.Namespace, client.DefaultNamespace)
	profile.APIKey = cmp.Or(c.apiKey, profile.APIKey)
	at := driver.Whereabouts{Temporal: profile.Address, Namespace: profile.Namespace}
	if c.temporal != nil && c.at == at {
		return nil
	}
	if given := c.tls; c.useTLS || given.ClientCertPath+given.ClientKeyPath+given.ServerCACertPath+given.ServerName != "" {
		tls := cmp.Or(profile.TLS, &envconfig.ClientConfigTLS{})
		tls.ClientCertPath, tls.ClientKeyPath = cmp.Or(given.ClientCertPath, tls.ClientCertPath), cmp.Or(given.ClientKeyPath, tls.ClientKeyPath)
		tls.ServerCACertPath, tls.ServerName = cmp.Or(given.ServerCACertPath, tls.ServerCACertPath), cmp.Or(given.ServerName, tls.ServerName)
		tls.Disabled, profile.TLS = false, tls
	}
	options, err := profile.ToClientOptions(envconfig.ToClientOptionsRequest{})
	if err != nil {
		return driver.Usagef("Temporal's settings: %w", err)
	}
	options.DataConverter, options.Logger = payloads, log.NewStructuredLogger(slog.New(cmp.Or(c.log, slog.DiscardHandler)))
	waiting, stop := context.WithTimeout(ctx, patience)
	defer stop()
	c.at = at
	if c.temporal, err = client.DialContext(waiting, options); err != nil {
		c.temporal = nil
		return cmp.Or(ctx.Err(), c.unreachable(err))
	}
	return nil
}

func (c *Cluster) unreachable(err error) error {
	return fmt.Errorf("no Temporal server answers at %s: %w\nStart one, or name yours with --temporal HOST:PORT, and --tls if it needs that", c.at.Temporal, err)
}

// trouble says what a failed call means, and what to do.
func (c *Cluster) trouble(err error) error {
	failure, told := errors.AsType[*temporal.ApplicationError](err)
	_, down := errors.AsType[*serviceerror.Unavailable](err)
	_, noNamespace := errors.AsType[*serviceerror.NamespaceNotFound](err)
	switch {
	case told && failure.Type() == usageError:
		return driver.Usagef("%s", failure.Message())
	case told:
		return errors.New(failure.Message())
	case down:
		return c.unreachable(err)
	case noNamespace:
		return driver.Usagef("the Temporal server at %s has no namespace %q. Create it, or name another with --namespace", c.at.Temporal, c.at.Namespace)
	}
	return err
}

// timedOut does not go by ctx alone, since the server has its deadline too and may notice first.
func timedOut(ctx context.Context, err error) bool {
	_, late := errors.AsType[*serviceerror.DeadlineExceeded](err)
	return late || errors.Is(err, context.DeadlineExceeded) || ctx.Err() != nil
}

// ofWorker makes a call that needs a worker's answer.
func (c *Cluster) ofWorker(ctx context.Context, queue string, call func(context.Context) error) error {
	waiting, stop := context.WithTimeout(ctx, patience)
	defer stop()
	err := call(waiting)
	_, noPoller := errors.AsType[*serviceerror.FailedPrecondition](err)
	if err == nil || ctx.Err() != nil || !noPoller && !timedOut(waiting, err) {
		return cmp.Or(ctx.Err(), c.trouble(err))
	}
	if err := c.ofServer(ctx, func(ctx context.Context) error {
		_, err := c.temporal.CheckHealth(ctx, nil)
		return err
	}); err != nil {
		return err
	}
	return fmt.Errorf("no worker answers on task queue %s at %s. Start one: ralphflow-cluster worker --temporal %[2]s --namespace %s --task-queue %[1]s",
		queue, c.at.Temporal, c.at.Namespace)
}

// ofServer makes a call that the server answers by itself.
func (c *Cluster) ofServer(ctx context.Context, call func(context.Context) error) error {
	waiting, stop := context.WithTimeout(ctx, patience)
	defer stop()
	err := call(waiting)
	if err != nil && timedOut(waiting, err) {
		return cmp.Or(ctx.Err(), c.unreachable(err))
	}
	return c.trouble(err)
}
