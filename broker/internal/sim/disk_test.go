package sim_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"samsa.dev/samsa/broker/internal/sim"
)

var smallSegments = map[string]string{"segment.bytes": "4096"}

func deleteTopic(t *testing.T, via *sim.Machine, name string) {
	t.Helper()
	req := kmsg.NewPtrDeleteTopicsRequest()
	req.Topics = []kmsg.DeleteTopicsRequestTopic{{Topic: &name}}
	resp, err := req.RequestWith(t.Context(), via)
	must(t, err)
	must(t, kerr.ErrorForCode(resp.Topics[0].ErrorCode))
}

// fillUp writes to a broker whose disk is nearly full until it refuses, which must be with a retriable error.
func fillUp(t *testing.T, p sim.Partition, m *sim.Machine) {
	t.Helper()
	m.FillDisk(16 << 20)
	time.Sleep(2 * time.Second) // for the broker to measure it
	for range 100 {
		if err := send(p, m, -1, strings.Repeat(".", 200<<10)); err != nil {
			wantError(t, err, kerr.KafkaStorageError)
			return
		}
	}
	t.Fatal("the disk took more than it has room for")
}

func TestNearlyFullDiskRefusesProducesWhileReadsCommitsAndDeletionGoOn(t *testing.T) {
	sim.Run(t, sim.Options{Brokers: 1}, func(t *testing.T, c *sim.Cluster) {
		m := c.Broker(1)
		orders, bulk := c.CreateTopic("orders", nil, 1), c.CreateTopic("bulk", nil, 1)
		orders.Write("a")
		g := newGroup(t, c, orders)
		fillUp(t, bulk, m)
		c.Await("even a small record is refused", func() bool { return send(bulk, m, 1, strings.Repeat(".", 4<<10)) != nil })
		wantValues(t, orders.Read(), "a")
		g.commit(1)

		deleteTopic(t, m, "bulk")
		orders.Write("b")
		wantValues(t, orders.Read(), "a", "b")
	})
}

func TestRetentionFreesAFullDisk(t *testing.T) {
	withOrders(t, map[string]string{"retention.ms": "30000"}, func(t *testing.T, c *sim.Cluster, p sim.Partition) {
		fillUp(t, p, c.Broker(2))
		p.Write(strings.Repeat(".", 200<<10))
		if records := len(p.Read()); records != 1 {
			t.Errorf("%d records are left, want only the last", records)
		}
	})
}

func TestFollowerWithAFullDiskIsLeftBehindAndCatchesUp(t *testing.T) {
	withOrders(t, nil, func(t *testing.T, c *sim.Cluster, p sim.Partition) {
		empty := c.Broker(3).FillDisk(4 << 20)
		time.Sleep(2 * time.Second)
		p.Write("a")
		p.AwaitISR(1, 2)
		empty()
		wantEverywhere(t, c, p, "a")
	})
}

// corrupt damages a broker's oldest segment while it is down.
func corrupt(t *testing.T, m *sim.Machine, p sim.Partition) {
	t.Helper()
	must(t, m.Stop())
	if !m.Corrupt(m.Segments(p.Topic, p.Index)[0]) {
		t.Fatal("there is no segment to damage")
	}
	m.Start()
}

func TestCorruptSegmentIsNeverServedAndIsRebuilt(t *testing.T) {
	withOrders(t, smallSegments, func(t *testing.T, c *sim.Cluster, p sim.Partition) {
		values, damaged := fill(p, 10), c.Broker(2)
		corrupt(t, damaged, p)
		c.AwaitHealthy()
		if _, _, err := p.Fetch(damaged, 0); !kerr.IsRetriable(err) {
			t.Fatalf("a fetch of the damaged segment got %v, want a retriable refusal", err)
		}
		wantValues(t, p.Read(), values...)
		c.AwaitHealthy()
		if aside := damaged.List(sim.DataDir + "/set-aside"); len(aside) != 1 {
			t.Errorf("set-aside holds %q, want the damaged log", aside)
		}

		// The new log is as good as any other: it leads when it is the only one to come back.
		c.PowerCut()
		damaged.Start()
		p.AwaitISR(damaged.ID)
		c.StartAll()
		wantEverywhere(t, c, p, values...)
	})
}

func TestCorruptSegmentIsNeverCopied(t *testing.T) {
	withOrders(t, smallSegments, func(t *testing.T, c *sim.Cluster, p sim.Partition) {
		values := fill(p, 10)
		corrupt(t, c.Broker(2), p)
		c.AwaitHealthy()
		c.Broker(3).RemoveFolder(p.Topic, p.Index)
		c.Broker(3).Start()
		wantEverywhere(t, c, p, values...)
	})
}

func TestReplicaWhoseFolderWasRemovedIsNotElected(t *testing.T) {
	withOrders(t, nil, func(t *testing.T, c *sim.Cluster, p sim.Partition) {
		p.Write("a")
		time.Sleep(time.Minute) // until the journal has no copy
		c.PowerCut()
		c.Broker(2).RemoveFolder(p.Topic, p.Index)
		c.Broker(2).Start()
		time.Sleep(time.Minute)
		p.AwaitISR()
		c.StartAll()
		wantEverywhere(t, c, p, "a")
	})
}

func TestFailedSyncIsNotAcknowledgedAndStopsTheBroker(t *testing.T) {
	withOrders(t, nil, func(t *testing.T, c *sim.Cluster, p sim.Partition) {
		p.Write("a")
		time.Sleep(time.Minute) // until no other sync is due
		leader := c.Broker(2)
		leader.Disk.FailSyncs(1)
		if send(p, leader, -1, "doubtful") == nil {
			t.Fatal("a record whose sync failed was acknowledged")
		}
		c.Await("the broker has stopped", func() bool { return !leader.Running() })
		if err := leader.Stop(); err == nil {
			t.Fatal("the broker stopped without a reason")
		}
		p.Write("b")
		leader.Start()
		read := p.Read()
		wantValues(t, slices.DeleteFunc(slices.Clone(read), func(value string) bool { return value == "doubtful" }), "a", "b")
		wantEverywhere(t, c, p, read...)
	})
}

func TestBrokerWhoseDiskHangsIsReplacedAndStopsOnceItAnswers(t *testing.T) {
	for name, id := range map[string]int32{"controller": 1, "other": 2} {
		t.Run(name, func(t *testing.T) {
			sim.Run(t, sim.Options{}, func(t *testing.T, c *sim.Cluster) {
				p := c.CreateTopic("orders", nil, id, 3, 3-id)
				p.Write("a")
				hung, began := p.Leader(), time.Now()
				hung.Disk.SetSyncLatency(10 * time.Minute)
				if send(p, hung, -1, "unanswered") == nil {
					t.Fatal("a record that was not synced was acknowledged")
				}
				c.Await("another broker leads", func() bool { return p.Leader() != hung })
				p.Write("b")
				if took, s := time.Since(began), hung.Status(); took > 40*time.Second || s.Ready || !strings.Contains(s.WaitingFor, "not returned") {
					t.Fatalf("writes resumed after %v, and the broker says %+v", took, s)
				}
				hung.Disk.SetSyncLatency(sim.SyncLatency)
				if hung.Stop() == nil {
					t.Fatal("the broker stopped without a reason")
				}
				hung.Start()
				wantEverywhere(t, c, p, "a", "unanswered", "b")
			})
		})
	}
}

func TestSlowDiskDoesNotStopABroker(t *testing.T) {
	sim.Run(t, sim.Options{Brokers: 1}, func(t *testing.T, c *sim.Cluster) {
		p := c.CreateTopic("orders", nil, 1)
		p.Write("a")
		c.Broker(1).Disk.SetSyncLatency(8 * time.Second)
		for range 10 {
			must(t, send(p, c.Broker(1), -1, "slow"))
		}
		c.AwaitHealthy()
	})
}

// KIP-516.
func TestBrokerThatWasDownDeletesATopicAndNeverServesItAsItsSuccessor(t *testing.T) {
	withOrders(t, nil, func(t *testing.T, c *sim.Cluster, p sim.Partition) {
		gone, away := c.CreateTopic("gone", nil, 2, 3, 1), c.Broker(2)
		p.Write("old", "older")
		gone.Write("old")
		must(t, away.Stop())
		deleteTopic(t, c.Broker(1), gone.Topic)
		deleteTopic(t, c.Broker(1), p.Topic)
		c.CreateTopic(p.Topic, nil, 3, 2, 1).Write("new")
		c.PowerCut()

		c.StartAll()
		c.Await("no broker owes a deletion", func() bool { return len(slices.Collect(c.Image().AllTombstones())) == 0 })
		if left := slices.Concat(away.List(sim.Folder(gone.Topic, 0)), away.List(sim.DataDir+"/set-aside")); len(left) > 0 {
			t.Errorf("%q are left", left)
		}
		wantEverywhere(t, c, p, "new")
	})
}
