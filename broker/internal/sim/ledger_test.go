//go:build synctests

package sim_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"samsa.dev/samsa/broker/internal/ident"
	"samsa.dev/samsa/broker/internal/record"
	"samsa.dev/samsa/broker/internal/sim"
	"samsa.dev/samsa/test/history"
)

// ledgers write to two topics whose records are meant to go, which a history cannot express. Each record is retried
// until it is acknowledged, so what every replica must hold in the end is known exactly.
type ledgers struct {
	*simulation
	client              *kgo.Client
	expiring, compacted sim.Partition
	stop                context.CancelFunc
	writing             sync.WaitGroup

	written int64             // to expiring, where a record's key is its offset
	table   map[string]string // what compacted amounts to
}

func (s *simulation) startLedgers() *ledgers {
	l := &ledgers{simulation: s, table: map[string]string{}}
	l.expiring = s.CreateTopic("expiring", map[string]string{
		"segment.bytes": "512", "retention.bytes": "512", "message.timestamp.type": pick(s.random, "CreateTime", "LogAppendTime"),
	}, 2, 3, 1)
	l.compacted = s.CreateTopic("compacted", map[string]string{
		"segment.bytes": "256", "cleanup.policy": "compact", "delete.retention.ms": "500", "min.cleanable.dirty.ratio": "0.01",
		"compression.type": pick(s.random, "producer", "snappy"),
	}, 3, 1, 2)
	var err error
	l.client, err = kgo.NewClient(append(s.ClientOptions(), kgo.ProducerLinger(0), kgo.DisableClientMetrics(), kgo.AlwaysRetryEOF(),
		kgo.UnknownTopicRetries(-1), kgo.ProducerBatchCompression(kgo.NoCompression()), kgo.MetadataMinAge(500*time.Millisecond),
		kgo.RetryBackoffFn(func(int) time.Duration { return 250 * time.Millisecond }),
		kgo.ProduceRequestTimeout(2*time.Second), kgo.RequestTimeoutOverhead(2*time.Second))...)
	must(s.t, err)

	var ctx context.Context
	ctx, l.stop = context.WithCancel(s.t.Context())
	random := rand.New(rand.NewPCG(s.seed, 1))
	l.writing.Go(func() { l.repeat(ctx, l.count) })
	l.writing.Go(func() { l.repeat(ctx, func() error { return l.update(random) }) })
	return l
}

func (l *ledgers) repeat(ctx context.Context, write func() error) {
	for ctx.Err() == nil {
		if err := write(); err != nil {
			l.recorder.Report(history.DoesNotRecover, "a write was given up: %v", err)
			return
		}
		time.Sleep(200 * time.Millisecond)
	}
}

func (l *ledgers) write(p sim.Partition, key string, value []byte) error {
	return l.client.ProduceSync(context.Background(), &kgo.Record{Topic: p.Topic, Key: []byte(key), Value: value}).FirstErr()
}

func (l *ledgers) count() error {
	if l.written++; l.written%10 == 0 {
		var acknowledged kadm.Offsets
		acknowledged.AddOffset(l.expiring.Topic, 0, l.written-2, -1)
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		_, _ = kadm.NewClient(l.client).DeleteRecords(ctx, acknowledged) // under a fault it may fail
	}
	return l.write(l.expiring, fmt.Sprint(l.written-1), []byte(strings.Repeat(".", 100)))
}

func (l *ledgers) update(random *rand.Rand) error {
	key := fmt.Sprint(random.IntN(12))
	if random.IntN(3) == 0 {
		delete(l.table, key)
		return l.write(l.compacted, key, nil)
	}
	l.table[key] = fmt.Sprint(random.Uint32())
	return l.write(l.compacted, key, []byte(l.table[key]))
}

// finish waits for the last writes.
func (l *ledgers) finish() {
	defer time.AfterFunc(sim.Patience, l.client.Close).Stop()
	l.stop()
	l.writing.Wait()
}

func (l *ledgers) close() {
	l.stop()
	l.client.Close()
	l.writing.Wait()
}

// check reads the disks of stopped brokers.
func (l *ledgers) check() {
	for id := range ident.Broker(3) {
		l.checkExpiring(l.Broker(id + 1))
		l.checkCompacted(l.Broker(id + 1))
	}
}

func (l *ledgers) checkExpiring(m *sim.Machine) {
	next := int64(-1)
	eachRecord(l.t, m, l.expiring, func(r record.Record) {
		if string(r.Key) != fmt.Sprint(r.Offset) || next >= 0 && int64(r.Offset) != next {
			l.recorder.Report(history.Forked, "expiring on %s has record %s at offset %d, where %d is next", m.Host, r.Key, r.Offset, next)
		}
		next = int64(r.Offset) + 1
	})
	if next != l.written {
		l.recorder.Report(history.LostWrite, "expiring on %s ends at %d after %d writes", m.Host, next, l.written)
	}
}

func (l *ledgers) checkCompacted(m *sim.Machine) {
	table := map[string]string{}
	eachRecord(l.t, m, l.compacted, func(r record.Record) {
		if table[string(r.Key)] = string(r.Value); r.Value == nil {
			delete(table, string(r.Key))
		}
	})
	if !maps.Equal(table, l.table) {
		l.recorder.Report(history.ReplicasDiffer, "compacted on %s amounts to %v, and should to %v", m.Host, table, l.table)
	}
}
