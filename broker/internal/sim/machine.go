package sim

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"time"

	"samsa.dev/samsa/broker"
	"samsa.dev/samsa/broker/internal/environment"
	"samsa.dev/samsa/broker/internal/ident"
	"samsa.dev/samsa/broker/internal/metadata/embedded"
	"samsa.dev/samsa/broker/internal/sim/network"
	"samsa.dev/samsa/broker/internal/vfs"
	"samsa.dev/samsa/broker/status"
)

const (
	// DataDir is every broker's log.dirs.
	DataDir = "/data"
	// DiskBytes is a disk's capacity. It is small so that the journal is, and so gets recycled.
	DiskBytes = 128 << 20
	// SyncLatency is how long a sync takes.
	SyncLatency = 2 * time.Millisecond

	memoryBytes = 32 << 20
)

// Machine is a host with a disk, on which one broker at a time runs. Only Request and Addr may be called from several
// goroutines at once.
type Machine struct {
	ID   ident.Broker
	Host string
	// Disk can be filled up, slowed down and made to fail syncs. Wipe replaces it.
	Disk *vfs.Disk
	// Properties are what the next Start uses.
	Properties map[string]string
	// Metadata is the newest process's way to the metadata store, which can be cut, paused and expired.
	Metadata *embedded.Client

	cluster *Cluster
	sockets *network.Process
	broker  *broker.Broker // nil unless the newest process started
	life    context.Context
	die     context.CancelFunc
}

func newMachine(c *Cluster, id ident.Broker) *Machine {
	m := &Machine{ID: id, Host: fmt.Sprint("b", id), cluster: c}
	m.Properties = map[string]string{
		"broker.id": fmt.Sprint(id), "broker.rack": m.Host, "log.dirs": DataDir, "listeners": "PLAINTEXT://" + m.Addr(),
		"internal.listener": m.Host + ":9091", "offsets.topic.num.partitions": "3", "group.initial.rebalance.delay.ms": "0",
		"group.consumer.session.timeout.ms": "6000", "group.consumer.heartbeat.interval.ms": "750",
	}
	maps.Copy(m.Properties, c.opts.Properties)
	m.newDisk()
	return m
}

func (m *Machine) newDisk() {
	m.Disk = vfs.NewDisk(m.cluster.opts.Seed<<8 + uint64(m.ID))
	m.Disk.SetCapacity(DiskBytes)
	m.Disk.SetSyncLatency(SyncLatency)
}

// Addr returns the address for clients.
func (m *Machine) Addr() string { return m.Host + ":9092" }

// Start starts a broker, after killing any that runs. It does not wait for it to join.
func (m *Machine) Start() {
	m.cluster.t.Helper()
	m.cluster.must(m.TryStart())
}

// TryStart is Start for a broker that may refuse.
func (m *Machine) TryStart() error {
	m.Kill()
	c := m.cluster
	m.life, m.die = context.WithCancel(context.Background())
	m.sockets, m.Metadata = c.Network.Start(m.Host), c.Store.Client(SessionTimeout)
	var err error
	m.broker, err = broker.Start(m.life, broker.Config{
		Properties: m.Properties, MemoryBytes: memoryBytes, Logger: slog.New(mortalHandler{c.Logger.Handler(), m.life}),
		Environment: &environment.Environment{FS: m.Disk.Mount(), Network: m.sockets, Store: distantStore{m.Metadata}},
	})
	return err
}

// Running is false once the broker was killed, or has stopped by itself.
func (m *Machine) Running() bool {
	if m.broker == nil || m.life.Err() != nil {
		return false
	}
	select {
	case <-m.broker.Done():
		return false
	default:
		return true
	}
}

// Status returns the broker's account of itself, which is empty if it is not running.
func (m *Machine) Status() status.Broker {
	if !m.Running() {
		return status.Broker{}
	}
	return m.broker.Status()
}

// Stop shuts the broker down in a controlled way and waits for that. If it had stopped by itself, Stop returns why.
func (m *Machine) Stop() error {
	if m.broker == nil || m.life.Err() != nil {
		return nil
	}
	defer m.Kill()
	m.note("stop")
	return m.broker.Close()
}

// Kill is kill -9: peers see the connections close, the kernel keeps what was written, and the metadata store keeps
// the session until it expires.
func (m *Machine) Kill() {
	if m.life == nil || m.life.Err() != nil {
		return
	}
	m.die()
	m.sockets.Kill()
	m.Metadata.Cut()
	m.Disk.Crash()
	m.note("the process is gone")
	if b := m.broker; b != nil {
		m.cluster.ending.Go(func() { _ = b.Close() }) // it fails, since all that it touches does
	}
}

// PowerCut ends the broker in silence, and loses any part of what was not synced.
func (m *Machine) PowerCut() {
	m.unplug()
	m.Kill()
	m.Disk.PowerCut()
	m.note("power cut")
}

func (m *Machine) unplug() { m.sockets.CutPower() }

// Pause stops all of the broker's traffic, with the metadata store too, as when its process hangs. Its timers run on.
func (m *Machine) Pause() (resume func()) {
	m.note("pause")
	restore := m.DisturbMetadata((*embedded.Client).Pause)
	heal := m.cluster.Network.Silence(network.Involving(m.Host))
	return func() {
		heal()
		restore()
	}
}

// DisturbMetadata cuts or pauses the running process's way to the metadata store. Restoring it revives no dead process.
func (m *Machine) DisturbMetadata(disturb func(*embedded.Client)) (restore func()) {
	store, life := m.Metadata, m.life
	disturb(store)
	return func() {
		if life.Err() == nil {
			store.Restore()
		}
	}
}

func (m *Machine) note(event string) { m.cluster.Logger.Info("SIM: "+event, "host", m.Host) }
