package replica

import (
	"errors"
	"slices"
	"time"

	"samsa.dev/samsa/broker/internal/ident"
	"samsa.dev/samsa/broker/internal/metadata"
	"samsa.dev/samsa/broker/internal/storage"
)

// damage is how far a corrupt replica is on its way to being rebuilt.
type damage uint8

const (
	sound    damage = iota
	found           // the controller is being told
	reported        // it is electable no more; the log is set aside once another broker leads
)

// check passes on an error from the log, and starts a rebuild if it shows corruption. The caller holds p.mu.
func (p *partition) check(err error) error {
	if !errors.Is(err, storage.ErrCorrupt) || p.damage != sound {
		return err
	}
	if p.isBestThereIs() {
		p.m.warnRarely(p, "a log is corrupt, and no other replica is in sync to rebuild it from", err)
		return err
	}
	p.logger().Error("a log is corrupt, and will be rebuilt from another replica", "error", err)
	p.damage = found
	p.m.losses.add(p)
	return err
}

// isBestThereIs reports whether a corrupt replica should go on serving all that it can. The only one in sync does, until
// the damage shuts out a replica that holds every committed record.
func (p *partition) isBestThereIs() bool {
	shutOut := func(f *feed) bool { return f.metDamage && slices.Contains(p.state.Eligible, f.out.follower.Broker) }
	term := p.role.Load().term
	return slices.Equal(p.state.ISR, []ident.Broker{p.m.opts.Self}) && (term == nil || !slices.ContainsFunc(term.feeds, shutOut))
}

// inspect acts on damage that no read has met. The caller holds p.mu.
func (p *partition) inspect() {
	if p.damage == reported && p.state.Leader == p.m.opts.Self {
		p.damage = sound // it was elected for want of a better, and must be reported again once there is one
	}
	if err := p.log.Damage(); err != nil {
		_ = p.check(err) // nobody waits for an answer
	}
}

func (m *Manager) reportLost(lost []*partition) error {
	ids := make([]ident.Partition, len(lost))
	for i, p := range lost {
		ids[i] = p.id
	}
	if err := m.opts.Controller.ReportLost(m.ctx, ids); err != nil {
		return err
	}
	m.withTurn(func() {
		for _, p := range lost {
			p.mu.Lock()
			p.damage = reported
			p.mu.Unlock()
		}
		if m.ctx.Err() == nil {
			m.reconcile(ids)
		}
	})
	return nil
}

// replaceable reports whether the log is corrupt and another broker can supply a new one.
func (p *partition) replaceable(state *metadata.Partition) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	self := p.m.opts.Self
	return p.damage == reported && state.Leader != ident.NoBroker && !slices.Contains(state.ISR, self) && !slices.Contains(state.Eligible, self)
}

// setAside moves a corrupt log out of the way. It returns nil, or p if that failed.
func (m *Manager) setAside(p *partition) *partition {
	m.retire(p)
	if err := m.opts.Store.SetAside(p.id); err != nil {
		p.logger().Error("cannot set a corrupt log aside", "error", err)
		return p
	}
	m.drop(p)
	// The controller knows of the loss, so the next start need not doubt the new log.
	if err := m.opts.Store.Acknowledge(); err != nil {
		p.logger().Warn("cannot record that the controller knows of a lost log", "error", err)
	}
	return nil
}

const warningInterval = 10 * time.Second

// warnRarely logs a fault that every retry, on any number of partitions, would repeat.
func (m *Manager) warnRarely(p *partition, text string, err error) {
	m.warnings.Do(func() { p.logger().Warn(text, "error", err) })
}
