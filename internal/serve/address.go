package serve

import (
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"syscall"

	"github.com/ralphflow/ralphflow/internal/config"
)

// Address is where clients find the server, and what they must show.
type Address struct {
	host  string
	tcp   net.TCPAddr
	token string
}

// NewAddress refuses an address that other machines can reach, unless there is a token.
func NewAddress(host string, port int, getenv func(string) string) (Address, error) {
	if port < 0 || port > 65535 {
		return Address{}, fmt.Errorf("there is no port %d: give one from 1 to 65535, or 0 for any that is free", port)
	}
	a := Address{host: strings.Trim(host, "[]"), token: strings.TrimSpace(getenv(config.TokenVariable))}
	tcp, err := net.ResolveTCPAddr("tcp", net.JoinHostPort(a.host, strconv.Itoa(port)))
	if err != nil {
		return Address{}, fmt.Errorf("--host takes an address or a name of this machine, with no port: %w", err)
	}
	if a.tcp = *tcp; !tcp.IP.IsLoopback() && a.token == "" {
		return Address{}, fmt.Errorf("whoever can reach %s could spend your providers' keys, so it needs a token that clients must send:\n"+
			"  export %s=$(openssl rand -hex 24)", tcp, config.TokenVariable)
	}
	return a, nil
}

// Listen opens the port, and notes which it is if any would do.
func (a *Address) Listen() (net.Listener, error) {
	listener, err := net.ListenTCP("tcp", &a.tcp)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("port %d is in use, perhaps by another ralphflow serve. Stop that, or choose another with --port", a.tcp.Port)
	}
	if err != nil {
		return nil, fmt.Errorf("%w. Choose another --host or --port", err)
	}
	a.tcp.Port = listener.Addr().(*net.TCPAddr).Port
	return listener, nil
}

// URL is the server's root. For one on every interface, it has the machine's name.
func (a Address) URL() string {
	host := a.host
	if a.tcp.IP == nil || a.tcp.IP.IsUnspecified() {
		if name, err := os.Hostname(); err == nil {
			host = name
		}
	}
	return "http://" + net.JoinHostPort(host, strconv.Itoa(a.tcp.Port))
}
