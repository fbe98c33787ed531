package sim_test

import (
	"maps"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"samsa.dev/samsa/broker/internal/sim"
)

// Nobody reads a follower, so its own write-back is what finds the damage.
func TestFollowerWhoseFolderIsRemovedWhileItRunsIsRebuilt(t *testing.T) {
	withOrders(t, nil, func(t *testing.T, c *sim.Cluster, p sim.Partition) {
		p.Write("a")
		time.Sleep(time.Minute)
		must(t, c.Broker(3).Disk.Mount().RemoveAll(sim.Folder(p.Topic, p.Index)))
		p.Write("b")
		time.Sleep(time.Minute)
		wantEverywhere(t, c, p, "a", "b")
	})
}

func TestCorruptReplicaThatHadToLeadIsRebuiltOnceAnotherIsInSync(t *testing.T) {
	config := maps.Clone(smallSegments)
	config["min.insync.replicas"] = "1"
	withOrders(t, config, func(t *testing.T, c *sim.Cluster, p sim.Partition) {
		values, damaged := fill(p, 10), c.Broker(2)
		must(t, c.Broker(1).Stop())
		must(t, c.Broker(3).Stop())
		corrupt(t, damaged, p)
		p.Write("last")
		_, _, err := p.Fetch(damaged, 0)
		wantError(t, err, kerr.KafkaStorageError)
		must(t, damaged.Stop())
		c.StartAll()
		time.Sleep(time.Minute)
		if aside := damaged.List(sim.DataDir + "/set-aside"); len(aside) != 1 {
			t.Fatalf("set-aside holds %q, want the damaged log", aside)
		}
		wantEverywhere(t, c, p, append(values, "last")...)
	})
}

func TestLeaderWhoseUncommittedRecordsAreCorruptYieldsToAnEligibleReplica(t *testing.T) {
	withOrders(t, nil, func(t *testing.T, c *sim.Cluster, p sim.Partition) {
		p.Write("a")
		damaged := c.Broker(2)
		must(t, c.Broker(1).Stop())
		must(t, c.Broker(3).Stop())
		must(t, send(p, damaged, 1, "uncommitted"))
		corrupt(t, damaged, p)
		p.AwaitISR(damaged.ID)
		c.StartAll()
		p.Write("b")
		wantEverywhere(t, c, p, "a", "b")
	})
}

func TestIdleFollowerWhoseFolderWasEmptiedWhileItWasDownIsRebuilt(t *testing.T) {
	withOrders(t, nil, func(t *testing.T, c *sim.Cluster, p sim.Partition) {
		p.Write("a")
		follower, folder := c.Broker(3), sim.Folder(p.Topic, p.Index)
		must(t, follower.Stop())
		for _, name := range follower.List(folder) {
			must(t, follower.Disk.Mount().RemoveAll(folder+"/"+name))
		}
		follower.Start()
		time.Sleep(time.Minute)
		wantEverywhere(t, c, p, "a")
	})
}
