package leadership

import (
	"context"
	"errors"
	"fmt"

	"samsa.dev/samsa/broker/internal/leadership/wire"
	"samsa.dev/samsa/broker/internal/metadata"
	"samsa.dev/samsa/broker/internal/metadata/layout"
	"samsa.dev/samsa/broker/status"
)

// enrolment is a session in which the store was found to hold this broker's cluster, and the broker was registered.
type enrolment struct {
	session   metadata.Session
	clusterID string
	self      metadata.Broker // with its epoch, which outlasts sessions
}

// fatalError is a failure that waiting cannot cure.
type fatalError struct{ error }

func (f fatalError) Unwrap() error { return f.error }

func fatalf(format string, args ...any) error { return fatalError{fmt.Errorf(format, args...)} }

// endsMembership aborts if err is fatal, and reports whether the loops should end.
func (m *Member) endsMembership(err error) bool {
	if fatal, ok := errors.AsType[fatalError](err); ok {
		m.Abort(fatal.error)
	}
	return m.ctx.Err() != nil
}

func (m *Member) session() metadata.Session { return m.enrolment.get().session }

// keepEnrolled opens one session after another.
func (m *Member) keepEnrolled() {
	for {
		err := m.holdSession()
		if m.endsMembership(err) {
			return
		}
		m.storeWait.after(m.ctx, err)
	}
}

// holdSession returns why its session is of no more use.
func (m *Member) holdSession() error {
	ctx, cancel := context.WithTimeout(m.ctx, m.opts.Settings().ZooKeeperConnectionTimeout)
	session, err := m.opts.Store.Connect(ctx)
	cancel()
	if err != nil {
		return err
	}
	defer session.Close()
	for enrolled := false; ; {
		if enrolled {
			err = m.watchElection(session)
			enrolled = !errors.Is(err, layout.ErrNoEpoch)
		} else {
			err = m.enrol(session)
			enrolled = err == nil
		}
		if m.endsMembership(err) {
			return err
		}
		m.storeWait.after(m.ctx, err)
		select {
		case <-session.Done():
			return errors.New("the session ended")
		default:
		}
	}
}

// watchElection notes the controller epoch, and waits for it to change.
func (m *Member) watchElection(session metadata.Session) error {
	epoch, changed, err := layout.WatchElection(m.ctx, session)
	if err != nil {
		return err
	}
	m.storeWait.reason.set("")
	m.elected.set(epoch)
	select {
	case <-changed:
	case <-m.ctx.Done():
	}
	return nil
}

func (m *Member) enrol(session metadata.Session) error {
	e := enrolment{self: m.opts.Self, clusterID: m.opts.ClusterID}
	earlier := m.enrolment.get()
	if earlier != nil {
		e = *earlier
	}
	e.session = session
	if err := m.identifyCluster(&e); err != nil {
		if earlier != nil {
			// A running broker has its image, and serves on while someone mends the store.
			return errors.New(err.Error())
		}
		return err
	}
	if err := m.register(&e); err != nil {
		return err
	}
	m.opts.Logger.Info("registered in the metadata store", "cluster_id", e.clusterID, "broker_epoch", e.self.Epoch)
	m.enrolment.set(&e)
	return nil
}

// identifyCluster makes sure that the store holds this broker's cluster, founding one only for a new disk.
func (m *Member) identifyCluster(e *enrolment) error {
	id, err := layout.ClusterID(m.ctx, e.session)
	switch {
	case errors.Is(err, layout.ErrForeign):
		return fatalError{err}
	case err != nil:
		return err
	case id == "" && m.recovering():
		if id, err = m.recoverStore(e.session); err != nil {
			return err
		}
	case id == "" && e.clusterID != "":
		m.storeEmpty.Store(true)
		return fatalf("this broker's data belongs to cluster %s, but %s; check zookeeper.connect and its chroot, "+
			"restore ZooKeeper's data, or rebuild it with metadata.recover.brokers", e.clusterID, status.StoreEmpty)
	case id == "":
		if id, err = layout.Found(m.ctx, e.session); err != nil {
			return err
		}
	}
	if err := m.opts.Local.BindCluster(id); err != nil {
		return fatalError{err}
	}
	e.clusterID = id
	m.storeEmpty.Store(false)
	return m.checkNotRolledBack(e.session)
}

// checkNotRolledBack refuses a store that is older than what this broker has seen, since it would reuse leader epochs.
func (m *Member) checkNotRolledBack(session metadata.Session) error {
	seen := m.newestEpochSeen()
	if seen == 0 {
		return nil
	}
	stored, err := layout.CurrentEpoch(m.ctx, session)
	if err == nil && stored < seen {
		return fatalf("the metadata store is at controller epoch %d, but this broker has seen %d; restore its newest data, "+
			"or delete %s to accept the older state and the loss of records that may follow", stored, seen, m.copyPath())
	}
	return err
}

func (m *Member) register(e *enrolment) error {
	r, err := layout.ReadRegistration(m.ctx, e.session, e.self.ID)
	if err != nil {
		return err
	}
	if e.self.Epoch == 0 {
		if err := m.checkHolder(r.Holder); err != nil {
			return err
		}
		e.self.Epoch = r.Newest + 1
	} else if r.Newest > e.self.Epoch {
		return fatalf("another process has registered with broker.id=%d; give each broker an id of its own", e.self.ID)
	}
	return r.Register(m.ctx, e.session, &e.self)
}

// checkHolder allows a new process to replace only its own predecessor's registration.
func (m *Member) checkHolder(holder *layout.Process) error {
	if holder == nil {
		return nil
	}
	running := wire.Identity{Broker: holder.Broker, Epoch: holder.Epoch}
	if holder.Internal != m.opts.Self.Internal && wire.Probe(m.ctx, m.opts.Network, holder.Internal, running, m.timing.Dial) == nil {
		return fatalf("broker.id=%d is in use by the broker running at %s; give each broker an id of its own", holder.Broker, holder.Internal)
	}
	if holder.Disk != m.opts.Self.Disk {
		return fmt.Errorf("broker.id=%d is registered from another disk, at %s, until that broker's session expires", holder.Broker, holder.Internal)
	}
	return nil
}
