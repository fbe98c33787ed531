// Package leadership is a broker's membership of its cluster: its registration, the election, the controller when it
// wins, and the stream from whichever broker did.
//
// A Member runs two loops. One keeps a session with the metadata store and the registration in it. The other follows
// the controller, and needs the store only to find or replace one, so a cluster rides out the store's absence. That
// second loop alone calls Local.Apply, and it hands out replies in order with the images.
package leadership

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"samsa.dev/samsa/broker/config"
	"samsa.dev/samsa/broker/internal/ident"
	"samsa.dev/samsa/broker/internal/leadership/controller"
	"samsa.dev/samsa/broker/internal/leadership/wire"
	"samsa.dev/samsa/broker/internal/metadata"
	"samsa.dev/samsa/broker/internal/peer"
	"samsa.dev/samsa/broker/internal/vfs"
)

// Local is the rest of this broker, as membership needs it.
type Local interface {
	// BindCluster records the cluster's id on a new disk, and refuses another cluster's.
	BindCluster(id string) error
	// Intact lists the logs that surely hold all that they ever acknowledged.
	Intact() []ident.Partition
	// Stored lists every log, with the name of its topic.
	Stored() map[ident.Partition]string
	// Acknowledge says that the controller has stored what follows from Intact.
	Acknowledge() error
	// Apply is given each image in turn, starting with the first that holds this process. It must not wait for the Member.
	Apply(*metadata.Image, metadata.Changes)
	// Positions says how far the logs of leaderless partitions reach. It may be called during Apply.
	Positions([]ident.Partition) []metadata.LogPosition
}

// Options are a Member's parts.
type Options struct {
	// Self describes this broker, but for its Epoch and State.
	Self metadata.Broker
	// ClusterID is the one on the broker's disk, or "" on a new disk.
	ClusterID string
	// Recover lists the brokers that together rebuild the store, if this process finds it empty.
	Recover []int32
	Store   metadata.Store
	Network peer.Network
	Local   Local
	// FS and Dir say where a copy of the newest image is kept.
	FS       vfs.FS
	Dir      string
	Settings func() *config.Broker
	Logger   *slog.Logger
}

// Stats are a Member's figures.
type Stats struct {
	// Controller says that this broker is the controller, and StoreConnected that it is registered in a live session.
	Controller, StoreConnected bool
	// StoreEmpty says that the store has lost this broker's cluster.
	StoreEmpty      bool
	ControllerEpoch int32
	BrokerEpoch     ident.BrokerEpoch
	// Elections counts the partition leaders that this process has elected, UncleanElections among them.
	Elections, UncleanElections int64
}

// Member is this broker's membership. It is safe for concurrent use.
type Member struct {
	opts    Options
	timing  wire.Timing
	born    time.Time
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup
	failure context.Context
	fail    context.CancelCauseFunc

	enrolment  cell[*enrolment]
	elected    cell[int32] // the controller epoch that the store showed last
	image      cell[*metadata.Image]
	newest     cell[numbered] // the same image, for its copy
	stream     cell[*stream]  // nil until it has delivered its snapshot
	controller cell[*controller.Controller]
	counters   controller.Counters

	enlisted   metadata.Session // in which this broker offered its account; the enrolling loop's own
	storeEmpty atomic.Bool

	leaseEnd          atomic.Int64 // as a time.Duration since born
	stopping, leaving atomic.Bool
	following         context.Context // ends when the broker has left
	stopFollowing     context.CancelFunc

	storeWait, controllerWait wait
}

// New returns a Member that can answer Serve, and does nothing else until Start.
func New(o Options) *Member {
	m := &Member{
		opts: o, timing: wire.NewTiming(o.Settings()), born: time.Now(),
		storeWait: wait{what: "the metadata store", logger: o.Logger}, controllerWait: wait{what: "a controller", logger: o.Logger},
	}
	m.ctx, m.cancel = context.WithCancel(context.Background())
	m.following, m.stopFollowing = context.WithCancel(m.ctx)
	m.failure, m.fail = context.WithCancelCause(context.Background())
	m.storeWait.reason.set("connecting to the metadata store")
	m.controllerWait.reason.set("joining the controller")
	return m
}

// Start begins to join the cluster, and keeps trying for as long as it takes. It does not block.
func (m *Member) Start() {
	m.running.Go(m.keepEnrolled)
	m.running.Go(m.keepFollowing)
	m.running.Go(m.keepCopy)
}

// Close ends the membership, and the term if this broker is the controller. Without Drain, the others see a failure.
func (m *Member) Close() {
	m.cancel()
	m.running.Wait()
	if c := m.controller.get(); c != nil {
		c.Stop()
	}
}

// Abort ends the membership because this process must not be, or cannot be, a member. It waits for nothing.
func (m *Member) Abort(err error) {
	m.fail(err)
	m.leaseEnd.Store(0)
	m.cancel()
}

// Failed is closed when the membership has ended for a reason that waiting cannot cure.
func (m *Member) Failed() <-chan struct{} { return m.failure.Done() }

// Err returns that reason, or nil.
func (m *Member) Err() error { return context.Cause(m.failure) }

// Image returns the newest image that Local has applied, or nil before the broker has joined.
func (m *Member) Image() *metadata.Image { return m.image.get() }

// Await returns the first image, from the current one on, that satisfies wanted.
func (m *Member) Await(ctx context.Context, wanted func(*metadata.Image) bool) (*metadata.Image, error) {
	ctx, cancel := m.during(ctx)
	defer cancel()
	return m.image.await(ctx, func(image *metadata.Image) bool { return image != nil && wanted(image) })
}

var errClosed = fmt.Errorf("the broker is shutting down: %w", context.Canceled)

// during returns a context that also ends when the broker stops following.
func (m *Member) during(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(m.following, func() { cancel(cmp.Or(m.Err(), errClosed)) })
	return ctx, func() {
		stop()
		cancel(nil)
	}
}

// Confirmed reports whether a live controller has lately vouched that this broker's image is current.
func (m *Member) Confirmed() bool { return time.Since(m.born) < time.Duration(m.leaseEnd.Load()) }

// Waiting says what keeps the broker from following a controller, or returns "".
func (m *Member) Waiting() string {
	if m.stream.get() != nil {
		return ""
	}
	if reason := m.storeWait.reason.get(); reason != "" {
		return reason
	}
	return m.controllerWait.reason.get()
}

// Stats returns the current figures.
func (m *Member) Stats() Stats {
	s := Stats{
		Controller: m.controller.get().Active(), StoreConnected: m.storeWait.reason.get() == "",
		BrokerEpoch: m.identity().Epoch, StoreEmpty: m.storeEmpty.Load(),
		Elections: m.counters.Elections.Load(), UncleanElections: m.counters.UncleanElections.Load(),
	}
	if image := m.Image(); image != nil {
		s.ControllerEpoch = image.ControllerEpoch
	}
	return s
}

func (m *Member) identity() wire.Identity {
	id := wire.Identity{Broker: m.opts.Self.ID}
	if e := m.enrolment.get(); e != nil {
		id.Epoch = e.self.Epoch
	}
	return id
}

// Serve answers a connection on the Control channel: a probe, a recovery, or a broker that wants this one as its controller.
func (m *Member) Serve(frames *peer.Conn) {
	conn := wire.Accept(frames)
	first, err := conn.Receive(m.timing.Silence)
	switch {
	case err != nil:
	case first.Probe:
		_ = conn.Send(&wire.Down{Identity: new(m.identity())}) // the prober draws its own conclusion
	case first.Account && m.recovering():
		_ = conn.Send(&wire.Down{Account: m.account()}) // it is asked again
	case first.Hello != nil:
		// Others may learn of this broker's election a moment before it does.
		ctx, cancel := context.WithTimeout(m.following, m.timing.QuickChallenge)
		defer cancel()
		if c, err := m.controller.await(ctx, (*controller.Controller).Active); err == nil {
			c.Serve(conn, first)
		}
	}
}
