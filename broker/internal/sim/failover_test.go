package sim_test

import (
	"encoding/binary"
	"hash/crc32"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"samsa.dev/samsa/broker/internal/record"
	"samsa.dev/samsa/broker/internal/replica"
	"samsa.dev/samsa/broker/internal/sim"
	"samsa.dev/samsa/broker/internal/sim/network"
)

// idempotent returns a batch of one record from producer 7.
func idempotent(t *testing.T, sequence int32, value string) record.Batch {
	t.Helper()
	const crcAt, checkedFrom = 17, 21
	var batch kmsg.RecordBatch
	must(t, batch.ReadFrom(sim.Batch(value)))
	batch.ProducerID, batch.ProducerEpoch, batch.FirstSequence = 7, 0, sequence
	b := batch.AppendTo(nil)
	binary.BigEndian.PutUint32(b[crcAt:], crc32.Checksum(b[checkedFrom:], crc32.MakeTable(crc32.Castagnoli)))
	return b
}

// firewall makes a living broker look dead to the others, so that it is replaced before its lease ends.
func firewall(c *sim.Cluster, m *sim.Machine) (heal func()) {
	return c.Network.Refuse(sim.Apart(m))
}

func awaitSuccessor(c *sim.Cluster, p sim.Partition, old *sim.Machine) *sim.Machine {
	c.Await("another broker leads", func() bool { return p.Leader() != old })
	time.Sleep(50 * time.Millisecond) // for it to hear of that
	return p.Leader()
}

// KIP-101, KIP-279.
func TestReplicasThatEachHoldAnEpochThatTheOtherLacksConverge(t *testing.T) {
	sim.Run(t, sim.Options{}, func(t *testing.T, c *sim.Cluster) {
		p := c.CreateTopic("orders", map[string]string{"min.insync.replicas": "2"}, 2, 3)
		p.Write("shared")
		b2, b3 := c.Broker(2), c.Broker(3)
		for _, turn := range []struct {
			leader, other *sim.Machine
			value         string
		}{{b2, b3, "2a"}, {b3, b2, "3a"}, {b2, b3, "2b"}, {b3, b2, "3b"}} {
			turn.other.Kill()
			c.Await("the other is out", func() bool { return len(p.State().ISR) < 2 })
			if !turn.leader.Running() {
				turn.leader.Start()
			}
			c.Await("it takes a record", func() bool { return send(p, turn.leader, 1, turn.value) == nil })
		}
		b2.Start()
		c.AwaitHealthy()
		p.Write("last")
		wantValues(t, p.Read(), "shared", "3a", "3b", "last")
	})
}

// KIP-320.
func TestFollowerThatMissedAnElectionCutsWhatOnlyTheOldLeaderGaveIt(t *testing.T) {
	sim.Run(t, sim.Options{Brokers: 4}, func(t *testing.T, c *sim.Cluster) {
		p := c.CreateTopic("orders", nil, 2, 3, 1, 4)
		p.Write("shared")
		heal := c.Network.Refuse(sim.Apart(c.Broker(2), c.Broker(4)))
		must(t, send(p, c.Broker(2), 1, "forked"))
		awaitSuccessor(c, p, c.Broker(2))
		p.Write("committed")
		heal()
		wantEverywhere(t, c, p, "shared", "committed")
	})
}

func TestWaitingWriteIsNotAcknowledgedByALaterLeadership(t *testing.T) {
	withOrders(t, nil, func(t *testing.T, c *sim.Cluster, p sim.Partition) {
		p.Write("shared")
		heal := firewall(c, c.Broker(2))
		answer := inBackground(func() error { return send(p, c.Broker(2), -1, "forked") })
		awaitSuccessor(c, p, c.Broker(2))
		p.Write("committed", "too")
		heal()
		wantError(t, <-answer, kerr.NotLeaderForPartition)
		wantEverywhere(t, c, p, "shared", "committed", "too")
	})
}

func TestRetryIsNotAnsweredBeforeItsOriginalIsSafe(t *testing.T) {
	withOrders(t, nil, func(t *testing.T, c *sim.Cluster, p sim.Partition) {
		p.Write("first")
		heal := c.Network.Silence(network.OneWay("b2", "b3"))
		batch := idempotent(t, 0, "once")
		produce := func() error {
			_, err := p.Produce(c.Broker(2), -1, batch)
			return err
		}
		original, retry := inBackground(produce), inBackground(produce)
		time.Sleep(time.Second)
		if len(original)+len(retry) > 0 {
			t.Fatal("there is an answer though a replica in sync lacks the batch")
		}
		heal()
		must(t, <-original)
		must(t, <-retry)
		wantEverywhere(t, c, p, "first", "once")
	})
}

// KIP-207.
func TestNewLeaderWithholdsTheEndUntilItKnowsIt(t *testing.T) {
	withOrders(t, nil, func(t *testing.T, c *sim.Cluster, p sim.Partition) {
		p.Write("a") // the followers do not hear at once that it is committed
		c.Broker(2).Kill()
		c.Broker(3).Kill()
		p.AwaitISR(1)
		time.Sleep(50 * time.Millisecond)
		_, err := p.Offset(c.Broker(1), replica.Latest)
		wantError(t, err, kerr.OffsetNotAvailable)
		c.Broker(3).Start()
		wantValues(t, p.Read(), "a")
	})
}

func TestNewLeaderWithholdsACompactedLogUntilItKnowsItsEnd(t *testing.T) {
	withOrders(t, map[string]string{"cleanup.policy": "compact"}, func(t *testing.T, c *sim.Cluster, p sim.Partition) {
		p.Write("a")
		c.Broker(2).Kill()
		c.Broker(3).Kill()
		p.AwaitISR(1)
		time.Sleep(50 * time.Millisecond)
		_, _, err := p.Fetch(c.Broker(1), 0)
		wantError(t, err, kerr.NotLeaderForPartition)
		c.Broker(3).Start()
		wantValues(t, p.Read(), "a")
	})
}

func TestAFollowerWithholdsACompactedLogForAsLongAsItsLeader(t *testing.T) {
	sim.Run(t, sim.Options{Brokers: 4}, func(t *testing.T, c *sim.Cluster) {
		p := c.CreateTopic("orders", map[string]string{"cleanup.policy": "compact"}, 2, 3, 1, 4)
		p.Rack = "near"
		p.Write("a")
		c.Isolate(c.Broker(4))
		c.Broker(2).Kill()
		c.Await("broker 3 leads", func() bool { return p.State().Leader == 3 })
		time.Sleep(time.Second)
		_, _, err := p.Fetch(c.Broker(1), 0)
		wantError(t, err, kerr.NotLeaderForPartition)
		c.Await("the follower serves the record", func() bool {
			values, _, _ := p.Fetch(c.Broker(1), 0)
			return len(values) == 1
		})
	})
}

func TestDeposedLeaderShowsNoEndBelowItsSuccessors(t *testing.T) {
	withOrders(t, nil, func(t *testing.T, c *sim.Cluster, p sim.Partition) {
		p.Write("a")
		firewall(c, c.Broker(2))
		must(t, send(p, awaitSuccessor(c, p, c.Broker(2)), -1, "b"))
		_, err := p.Offset(c.Broker(2), replica.Latest)
		wantError(t, err, kerr.NotLeaderForPartition)
	})
}

func TestDeposedLeaderDoesNotSayThatATimeHasNoRecord(t *testing.T) {
	withOrders(t, nil, func(t *testing.T, c *sim.Cluster, p sim.Partition) {
		p.Write("a")
		time.Sleep(time.Second)
		since := time.Now().UnixMilli()
		firewall(c, c.Broker(2))
		must(t, send(p, awaitSuccessor(c, p, c.Broker(2)), -1, "b"))
		_, err := p.Offset(c.Broker(2), since)
		wantError(t, err, kerr.NotLeaderForPartition)
	})
}

func TestCutOffLeaderStopsTakingRecordsBeforeItIsReplaced(t *testing.T) {
	withOrders(t, nil, func(t *testing.T, c *sim.Cluster, p sim.Partition) {
		p.Write("a")
		c.Isolate(c.Broker(2))
		awaitSuccessor(c, p, c.Broker(2))
		wantError(t, send(p, c.Broker(2), 1, "b"), kerr.NotLeaderForPartition)
	})
}

func TestWritesResumeSoonAfterTheLeaderOrTheControllerFails(t *testing.T) {
	for name, test := range map[string]struct {
		fail     func(*sim.Machine)
		replicas []int32
		within   time.Duration
	}{
		"killed leader":     {(*sim.Machine).Kill, []int32{2, 3, 1}, time.Second},
		"killed controller": {(*sim.Machine).Kill, []int32{1, 2, 3}, time.Second},
		"silent leader":     {(*sim.Machine).PowerCut, []int32{2, 3, 1}, 5 * time.Second},
		"silent controller": {(*sim.Machine).PowerCut, []int32{1, 2, 3}, 5 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			sim.Run(t, sim.Options{}, func(t *testing.T, c *sim.Cluster) {
				p := c.CreateTopic("orders", nil, test.replicas...)
				p.Write("a")
				test.fail(p.Leader())
				began := time.Now()
				p.Write("b")
				if took := time.Since(began); took > test.within {
					t.Errorf("writes resumed after %v of virtual time, want %v at most", took, test.within)
				}
			})
		})
	}
}

// KIP-360.
func TestProducerOutlivesItsRecordsOnAReplicaThatNeverSawThem(t *testing.T) {
	withOrders(t, map[string]string{"retention.ms": "2000"}, func(t *testing.T, c *sim.Cluster, p sim.Partition) {
		c.Broker(3).Kill()
		p.AwaitISR(1, 2)
		_, err := p.Produce(c.Broker(2), -1, idempotent(t, 0, "once"))
		must(t, err)
		c.Await("retention has emptied the log", func() bool { return len(p.Read()) == 0 })
		c.Broker(3).Start()
		c.AwaitHealthy()
		c.PowerCut()
		c.Broker(3).Start()
		p.AwaitISR(3)
		c.Broker(1).Start()
		p.AwaitISR(1, 3)
		time.Sleep(50 * time.Millisecond)

		offset, err := p.Produce(c.Broker(3), -1, idempotent(t, 0, "once"))
		if err != nil || offset != 0 {
			t.Errorf("a retry got offset %d and error %v, want its original's", offset, err)
		}
		_, err = p.Produce(c.Broker(3), -1, idempotent(t, 2, "gap"))
		wantError(t, err, kerr.OutOfOrderSequenceNumber)
	})
}

func TestReplicaThatWasAwayCannotBringADeletedKeyBack(t *testing.T) {
	config := map[string]string{
		"cleanup.policy": "compact", "segment.bytes": "1024", "delete.retention.ms": "1000", "min.cleanable.dirty.ratio": "0.01",
	}
	withOrders(t, config, func(t *testing.T, c *sim.Cluster, p sim.Partition) {
		traces := func(m *sim.Machine) (values []string) {
			eachRecord(t, m, p, func(r record.Record) {
				if string(r.Key) == "key" {
					values = append(values, string(r.Value))
				}
			})
			return values
		}
		churn := func() {
			for range 8 {
				fill(p, 2)
				time.Sleep(5 * time.Second)
			}
		}
		p.Write("key")
		must(t, c.Broker(3).Stop())
		var tombstone record.Builder
		tombstone.Add(time.Now().UnixMilli(), []byte("key"), nil)
		_, err := p.Produce(c.Broker(2), -1, tombstone.Batch())
		must(t, err)
		churn()
		wantValues(t, traces(c.Broker(2)), "")

		c.Broker(3).Start()
		churn()
		for _, m := range c.Brokers() {
			wantValues(t, traces(m))
		}
	})
}

func TestUncleanElectionOnRequestRevivesAPartitionAndCutsTheOldLeadersLog(t *testing.T) {
	withOrders(t, map[string]string{"min.insync.replicas": "1"}, func(t *testing.T, c *sim.Cluster, p sim.Partition) {
		p.Write("a")
		must(t, c.Broker(1).Stop())
		must(t, c.Broker(3).Stop())
		p.Write("given up")
		c.Broker(2).Kill()
		c.Broker(3).Start()
		p.AwaitISR()

		req := kmsg.NewPtrElectLeadersRequest()
		req.ElectionType, req.Topics = 1, []kmsg.ElectLeadersRequestTopic{{Topic: p.Topic, Partitions: []int32{p.Index}}}
		c.Await("the election succeeds", func() bool {
			resp, err := req.RequestWith(t.Context(), c.Broker(3))
			return err == nil && resp.ErrorCode == 0 && resp.Topics[0].Partitions[0].ErrorCode == 0
		})
		p.AwaitISR(3)
		p.Write("b")
		c.StartAll()
		wantEverywhere(t, c, p, "a", "b")
	})
}
