// Package broker runs a Samsa broker inside a Go program. It only wires the broker's parts together, and owns their
// order of starting and stopping, the ports, and the HTTP endpoints.
//
// One goroutine takes a Broker through its life: join, catch up, serve, stop. The HTTP endpoints watch it
// through atomics and closed channels, so nothing here locks.
package broker

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"samsa.dev/samsa/broker/config"
	"samsa.dev/samsa/broker/internal/metadata"
)

// ErrClosed is what WaitReady returns for a broker that was closed.
var ErrClosed = errors.New("the broker was closed")

// Broker is a running broker. Its methods are safe for concurrent use.
type Broker struct {
	static *config.Broker
	logger *slog.Logger
	ports  *ports
	// node is nil while the logs are being opened.
	node atomic.Pointer[node]

	// life ends with ErrClosed, or with the failure that stops the broker.
	life  context.Context
	end   context.CancelCauseFunc
	ready chan struct{}
	done  chan struct{}
	err   error // set before done is closed
}

// Start binds the ports, opens the data folder and sets about joining the cluster; WaitReady says when that is done.
// ctx bounds only this call. The broker runs until Close, or until it fails.
func Start(ctx context.Context, cfg Config) (*Broker, error) {
	cfg = cfg.withDefaults()
	static, err := cfg.load()
	if err != nil {
		return nil, err
	}
	cfg.Logger = cfg.Logger.With("broker", static.ID)
	b := &Broker{static: static, logger: cfg.Logger, ready: make(chan struct{}), done: make(chan struct{})}
	if b.ports, err = bind(cfg.Environment.Network, static, cfg.Logger); err != nil {
		return nil, err
	}
	cfg.Environment.Network = b.ports.peers // whatever dials from here on, dials another broker
	b.life, b.end = context.WithCancelCause(context.WithoutCancel(ctx))
	b.logger.Info("starting", "version", Version(), "data", static.LogDir, "http", b.ports.self.HTTP)

	// Recovery can take long, and a probe that gets no answer meanwhile would have the process killed.
	stopHTTP := b.serveHTTP()
	n, err := openNode(cfg, static, b.ports)
	if err != nil {
		stopHTTP()
		b.ports.close()
		return nil, err
	}
	b.node.Store(n)
	go func() {
		defer close(b.done)
		b.err = b.run(n)
		stopHTTP()
		b.ports.close()
	}()
	if err := ctx.Err(); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

// Addr returns the first listener's advertised host:port, for clients to bootstrap from.
func (b *Broker) Addr() string {
	first := b.ports.self.Listeners[0]
	return config.Listener{Host: first.Host, Port: first.Port}.Address()
}

// HTTPAddr returns the host:port that serves /healthz, /readyz, /status and /metrics.
func (b *Broker) HTTPAddr() string { return b.ports.self.HTTP }

// WaitReady returns nil once the broker has joined its cluster and caught up, or else why it has not.
func (b *Broker) WaitReady(ctx context.Context) error {
	select {
	case <-b.ready:
	case <-b.life.Done():
	case <-ctx.Done():
	}
	switch {
	case b.life.Err() != nil:
		return context.Cause(b.life)
	case b.isReady():
		return nil
	default:
		return errors.Join(ctx.Err(), errors.New(b.Status().WaitingFor))
	}
}

// Done is closed once the broker has stopped, through Close or by failing. Close then returns the failure.
func (b *Broker) Done() <-chan struct{} { return b.done }

// Close hands this broker's leaderships over, stops it, and waits until it has stopped. It may be called again.
func (b *Broker) Close() error {
	b.end(ErrClosed)
	<-b.done
	return b.err
}

func (b *Broker) isReady() bool {
	select {
	case <-b.ready:
		return b.failure() == nil
	default:
		return false
	}
}

// failure returns what has stopped the broker, unless that was Close.
func (b *Broker) failure() error {
	if cause := context.Cause(b.life); !errors.Is(cause, ErrClosed) {
		return cause
	}
	return nil
}

// run is the broker's life from open logs to closed ones.
func (b *Broker) run(n *node) error {
	var watching sync.WaitGroup
	watching.Go(func() { b.ports.files.Watch(b.life, b.logger) })
	watching.Go(func() { b.end(n.awaitFailure(b.life)) })
	if _, err := n.member.Await(b.life, func(*metadata.Image) bool { return true }); err == nil {
		if err := n.handler.ReserveProducerIDs(b.life); err != nil && b.life.Err() == nil {
			b.logger.Warn("producer ids will be fetched when a producer needs one", "error", err)
		}
		b.awaitCaughtUp(n)
	}
	watching.Wait()

	if b.failure() == nil {
		n.drain()
	}
	err := errors.Join(b.failure(), n.close())
	b.logger.Info("stopped")
	return err
}

func (b *Broker) awaitCaughtUp(n *node) {
	const longestPause = 50 * time.Millisecond
	for pause := time.Millisecond; ; pause = min(2*pause, longestPause) {
		if caughtUp, _ := n.replicas.CaughtUp(); caughtUp {
			close(b.ready)
			b.logger.Info("ready", "address", b.Addr(), "cluster", n.member.Image().ClusterID)
			return
		}
		select {
		case <-b.life.Done():
			return
		case <-time.After(pause):
		}
	}
}
