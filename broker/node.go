package broker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"samsa.dev/samsa/broker/config"
	"samsa.dev/samsa/broker/internal/group"
	"samsa.dev/samsa/broker/internal/group/mirror"
	"samsa.dev/samsa/broker/internal/handler"
	"samsa.dev/samsa/broker/internal/hold"
	"samsa.dev/samsa/broker/internal/leadership"
	"samsa.dev/samsa/broker/internal/metadata"
	"samsa.dev/samsa/broker/internal/metadata/embedded"
	"samsa.dev/samsa/broker/internal/metadata/zk"
	"samsa.dev/samsa/broker/internal/peer"
	"samsa.dev/samsa/broker/internal/replica"
	"samsa.dev/samsa/broker/internal/server"
	"samsa.dev/samsa/broker/internal/storage"
	"samsa.dev/samsa/broker/internal/txn"
)

// The logs' tails and the clients' requests each get one part in this many of the memory. The rest is for metadata,
// replication, connections and the garbage collector.
const memoryShares = 4

// node is a broker's parts, joined up.
type node struct {
	cfg      Config
	ports    *ports
	settings atomic.Pointer[config.Broker]

	logs     *storage.Store
	embedded io.Closer // nil unless the metadata is this broker's own
	member   *leadership.Member
	replicas *replica.Manager
	groups   *group.Coordinator
	mirror   *mirror.Mirror
	holds    hold.Keeper
	txns     *txn.Coordinator
	server   *server.Server
	handler  *handler.Handler
	peers    sync.WaitGroup
}

// openNode recovers the logs and starts to join the cluster.
func openNode(cfg Config, static *config.Broker, ports *ports) (n *node, err error) {
	n = &node{cfg: cfg, ports: ports}
	n.settings.Store(static)
	n.logs, err = storage.Open(storage.Options{
		FS: cfg.Environment.FS, Dir: static.LogDir, Broker: ports.self.ID,
		MemoryBytes: cfg.MemoryBytes / memoryShares, Settings: n.settings.Load, Logger: cfg.Logger, Holds: n.holds.Pass,
	})
	if err != nil {
		return nil, fmt.Errorf("cannot open the data folder: %w", err)
	}
	store, err := n.openMetadata(static)
	if err != nil {
		return nil, errors.Join(err, n.logs.Close())
	}
	n.join(store)
	n.serveClients()
	return n, nil
}

func (n *node) openMetadata(static *config.Broker) (metadata.Store, error) {
	switch {
	case n.cfg.Environment.Store != nil:
		return n.cfg.Environment.Store, nil
	case n.cfg.Embedded:
		store, err := embedded.Open(n.cfg.Environment.FS, static.LogDir)
		if err != nil {
			return nil, fmt.Errorf("cannot open the embedded metadata: %w", err)
		}
		n.embedded = store
		return store, nil
	default:
		store, err := zk.New(static.ZooKeeperConnect, static.ZooKeeperSessionTimeout, n.cfg.Logger)
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrConfig, err)
		}
		store.TLS = n.ports.zooKeeper
		return store, nil
	}
}

func (n *node) join(store metadata.Store) {
	env, logger, identity, self := n.cfg.Environment, n.cfg.Logger, n.logs.Identity(), n.ports.self
	self.Disk, self.Starts = identity.Disk, identity.Starts
	n.member = leadership.New(leadership.Options{
		Self: self, ClusterID: identity.Cluster, Recover: n.settings.Load().RecoverBrokers,
		Store: store, Network: env.Network, Local: local{n.logs, n},
		FS: env.FS, Dir: n.settings.Load().LogDir, Settings: n.settings.Load, Logger: logger,
	})
	n.replicas = replica.NewManager(replica.Options{
		Self: self.ID, Store: n.logs, Network: env.Network, Controller: n.member, Settings: n.settings.Load, Logger: logger,
	})
	n.groups = group.New(group.Options{Settings: n.settings.Load, Logger: logger})
	n.replicas.Watch(config.OffsetsTopic, n.groups.Lead)
	n.txns = txn.New(txn.Options{
		Self: self.ID, Replicas: n.replicas, Groups: n.groups, Network: env.Network, Settings: n.settings.Load, Logger: logger,
	})
	n.replicas.Watch(config.TransactionsTopic, n.txns.Lead)
	n.mirror = mirror.Start(mirror.Options{Source: n.groups, Store: store, Interval: n.settings.Load().GroupMirrorInterval, Logger: logger})
	n.holds.Start(hold.Options{Self: self.ID, Store: n.logs, Groups: n.groups, Network: env.Network, Settings: n.settings.Load})
	n.peers.Go(func() {
		peer.Serve(n.ports.internal, logger, map[peer.Channel]func(*peer.Conn){
			peer.Control: n.member.Serve, peer.Replication: n.replicas.Serve, peer.Transactions: n.txns.Serve, peer.Holds: n.holds.Serve,
			peer.Lag: n.lagMeter().Serve,
		})
	})
	n.member.Start()
}

func (n *node) serveClients() {
	n.handler = handler.New(handler.Parts{
		Self: n.ports.self.ID, Settings: n.settings.Load, Member: n.member, Replicas: n.replicas, Groups: n.groups,
		Transactions: n.txns, Logger: n.cfg.Logger,
	})
	n.server = server.Start(server.Options{
		Listeners: n.ports.clients, Gates: n.ports.gates, Handler: n.handler, Settings: n.settings.Load,
		MemoryBytes: n.cfg.MemoryBytes / memoryShares, MemoryLimit: n.cfg.memoryLimit, Logger: n.cfg.Logger,
	})
}

// awaitFailure returns what keeps this broker from going on, or nil when ctx ends.
func (n *node) awaitFailure(ctx context.Context) error {
	select {
	case <-n.logs.Failed():
		err := fmt.Errorf("the data folder failed: %w", n.logs.Err())
		n.member.Abort(err) // now, because closing may wait for the disk
		return err
	case <-n.member.Failed():
		return fmt.Errorf("cannot be part of the cluster: %w", n.member.Err())
	case <-ctx.Done():
		return nil
	}
}

// drain hands leaderships over. If that fails, the other brokers take them as after a crash.
func (n *node) drain() {
	settings := n.settings.Load()
	if !settings.ControlledShutdown || n.member.Image() == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), settings.ControlledShutdownTimeout)
	defer cancel()
	if err := n.member.Drain(ctx); err != nil {
		n.cfg.Logger.Warn("stopping without having handed every partition over", "error", err)
	}
}

// close stops each part before those that it uses.
func (n *node) close() error {
	n.server.Close()
	n.txns.Close()
	n.mirror.Close()
	n.holds.Close()
	n.groups.Close()
	n.replicas.Close()
	n.member.Close()
	_ = n.ports.internal.Close() // only ends peer.Serve
	n.peers.Wait()
	var err error
	if n.embedded != nil {
		err = n.embedded.Close()
	}
	return errors.Join(err, n.logs.Close())
}
