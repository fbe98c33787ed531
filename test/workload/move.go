package workload

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"samsa.dev/samsa/broker/config"
)

var throttleSides = []string{"leader", "follower"}

// Mover moves replicas about at random, and back again. It leaves a partition at least two, so give the brokers
// min.insync.replicas=2 if what is committed must be on two disks. It belongs to one goroutine.
type Mover struct {
	run    *Run
	admin  *kadm.Client
	topics []string
	home   kadm.TopicDetails // nil while nothing has been moved
	ids    []int32
}

// Mover returns a Mover of the lasting topics, the internal ones and some others, over the brokers with these ids.
func (r *Run) Mover(ids []int32, others ...string) *Mover {
	m := &Mover{run: r, admin: kadm.NewClient(r.admin), topics: append(others, config.OffsetsTopic, config.TransactionsTopic), ids: ids}
	m.admin.SetTimeoutMillis(int32(r.RequestTimeout.Milliseconds()))
	for _, t := range r.lasting {
		m.topics = append(m.topics, t.name)
	}
	return m
}

// Moved reports whether any replica may be away from where it began.
func (m *Mover) Moved() bool { return m.home != nil }

// Step sends one request: it starts, redirects or cancels moves, throttles them, or elects the preferred leaders.
// Under a fault that may fail, and may still take effect.
func (m *Mover) Step(ctx context.Context, dice *rand.Rand) (what string, err error) {
	kind, dice := dice.IntN(6), rand.New(rand.NewPCG(dice.Uint64(), 0)) // so that a failure does not shift the caller's numbers
	ctx, cancel := context.WithTimeout(ctx, m.run.RequestTimeout)
	defer cancel()
	if m.home == nil {
		if m.home, err = m.describe(ctx); err != nil {
			return "look at the replicas", err
		}
	}
	switch kind {
	case 0:
		_, err = kmsg.NewPtrElectLeadersRequest().RequestWith(ctx, m.run.admin)
		return "elect the preferred leaders", err
	case 1:
		return "throttle replication", errors.Join(
			m.throttle(ctx, ".replication.throttled.replicas", "*", m.topics...), m.throttle(ctx, ".replication.throttled.rate", "300000"))
	default:
		plan := m.randomPlan(dice)
		_, err = m.admin.AlterPartitionAssignments(ctx, plan)
		return fmt.Sprint("reassign ", plan), err
	}
}

func (m *Mover) describe(ctx context.Context) (kadm.TopicDetails, error) {
	details := kadm.TopicDetails{}
	for _, name := range m.topics {
		view, err := describe(ctx, m.run.admin, name)
		if err != nil && !errors.Is(err, kerr.UnknownTopicOrPartition) { // an internal topic is made on first use
			return nil, err
		}
		details[name] = kadm.TopicDetail{Topic: name, Partitions: kadm.PartitionDetails{}}
		for _, p := range view.Partitions {
			details[name].Partitions[p.Partition] = kadm.PartitionDetail{Topic: name, Partition: p.Partition, Replicas: p.Replicas, ISR: p.ISR}
		}
	}
	return details, nil
}

func (m *Mover) randomPlan(dice *rand.Rand) (plan kadm.AlterPartitionAssignmentsReq) {
	for _, t := range m.home.Sorted() {
		for _, p := range t.Partitions.Sorted() {
			target := slices.Clone(m.ids)
			dice.Shuffle(len(target), func(i, j int) { target[i], target[j] = target[j], target[i] })
			if dice.IntN(5) == 0 {
				plan.CancelAssign(t.Topic, p.Partition)
			} else {
				plan.Assign(t.Topic, p.Partition, target[:2+dice.IntN(2)])
			}
		}
	}
	return plan
}

// throttle sets the leaders' and the followers' key on some topics, or with none on all brokers.
func (m *Mover) throttle(ctx context.Context, suffix, value string, topics ...string) error {
	var keys []kadm.AlterConfig
	for _, side := range throttleSides {
		keys = append(keys, kadm.AlterConfig{Name: side + suffix, Value: &value})
	}
	var err error
	if len(topics) > 0 {
		_, err = m.admin.AlterTopicConfigs(ctx, keys, topics...)
	} else {
		_, err = m.admin.AlterBrokerConfigs(ctx, keys)
	}
	return err
}

// Return lifts the throttle, and waits until every replica is back where it began and in sync.
func (m *Mover) Return(ctx context.Context) error {
	if m.home == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, m.run.Patience)
	defer cancel()
	err := persist(ctx, func(ctx context.Context) error {
		if err := errors.Join(m.throttle(ctx, ".replication.throttled.replicas", "", m.topics...), m.sendHome(ctx)); err != nil {
			return err
		}
		return m.checkHome(ctx)
	})
	m.home = nil
	return err
}

func (m *Mover) sendHome(ctx context.Context) error {
	var plan kadm.AlterPartitionAssignmentsReq
	m.home.EachPartition(func(p kadm.PartitionDetail) { plan.Assign(p.Topic, p.Partition, p.Replicas) })
	answers, err := m.admin.AlterPartitionAssignments(ctx, plan)
	return errors.Join(err, answers.Error())
}

func (m *Mover) checkHome(ctx context.Context) error {
	now, err := m.describe(ctx)
	m.home.EachPartition(func(home kadm.PartitionDetail) {
		p := now[home.Topic].Partitions[home.Partition]
		if err == nil && (!slices.Equal(p.Replicas, home.Replicas) || len(p.ISR) < len(p.Replicas)) {
			err = fmt.Errorf("%s-%d should be back on %v, and has %v of %v in sync", home.Topic, home.Partition, home.Replicas, p.ISR, p.Replicas)
		}
	})
	return err
}
