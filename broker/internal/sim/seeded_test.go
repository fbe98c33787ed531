//go:build synctests

package sim_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"net"
	"runtime"
	"slices"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"samsa.dev/samsa/broker/internal/ident"
	"samsa.dev/samsa/broker/internal/sim"
	"samsa.dev/samsa/broker/internal/sim/network"
	"samsa.dev/samsa/broker/internal/vfs"
	"samsa.dev/samsa/test/history"
	"samsa.dev/samsa/test/workload"
)

var (
	seeds     = flag.Uint64("seeds", 20, "how many seeds TestSeeds runs")
	firstSeed = flag.Uint64("from", 0, "the first seed that TestSeeds runs")
)

// Thresholds are small and periods short, so that a minute sees rolls, retention and compaction.
var hurried = map[string]string{
	"log.segment.bytes": "8192", "offsets.topic.segment.bytes": "2048", "offsets.topic.num.partitions": "1",
	"transaction.state.log.segment.bytes": "4096", "transaction.state.log.num.partitions": "2",
	"transaction.abort.timed.out.transaction.cleanup.interval.ms": "1000",
	"log.retention.check.interval.ms":                             "1000", "log.cleaner.backoff.ms": "1000",
	"replica.lag.time.max.ms": "4000", "controlled.shutdown.timeout.ms": "5000", "auto.create.topics.enable": "false",
	"min.insync.replicas": "2", // also while a partition has been moved to two replicas
}

// A seed fixes the cluster, the clients' choices and the faults. Go's scheduler still orders what happens at one
// instant, so a failure may take a few runs to recur.
func TestSeeds(t *testing.T) {
	// Unlike parallel subtests, these start one by one, so that -failfast can stop them.
	var running errgroup.Group
	running.SetLimit(runtime.GOMAXPROCS(0))
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		running.Go(func() error {
			t.Run(fmt.Sprint(seed), func(t *testing.T) { simulate(t, seed) })
			return nil
		})
	}
	must(t, running.Wait())
}

func simulate(t *testing.T, seed uint64) {
	random := rand.New(rand.NewPCG(seed, 0))
	opts := sim.Options{Seed: seed, Brokers: pick(random, 3, 3, 3, 4), Properties: hurried}
	sim.Run(t, opts, func(t *testing.T, c *sim.Cluster) {
		s := &simulation{Cluster: c, t: t, seed: seed, random: random, recorder: history.NewRecorder()}
		defer s.judge()
		s.run()
	})
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// simulation is one seed's run.
type simulation struct {
	*sim.Cluster
	t        *testing.T
	seed     uint64
	random   *rand.Rand
	recorder *history.Recorder
	options  workload.Options
	mover    *workload.Mover
}

func (s *simulation) run() {
	s.slowDown()
	s.options = s.workloadOptions()
	clients, err := workload.Start(s.t.Context(), s.options)
	must(s.t, err)
	defer clients.Close()
	ledgers := s.startLedgers()
	defer ledgers.close()
	var ids []int32
	for _, m := range s.Brokers() {
		ids = append(ids, int32(m.ID))
	}
	s.mover = clients.Mover(ids, ledgers.expiring.Topic, ledgers.compacted.Topic)

	for range 2 {
		time.Sleep(time.Second)
		if !s.playRound() {
			return
		}
	}
	logs := clients.Finish(s.t.Context())
	ledgers.finish()
	s.AwaitHealthy()
	time.Sleep(time.Second) // for the leaders' last log starts to reach the followers
	for _, m := range s.Brokers() {
		must(s.t, m.Stop())
	}
	s.recordReplicas(logs)
	ledgers.check()
}

// slowDown makes messages and syncs take long, so that a light workload still has writes in flight when faults strike.
func (s *simulation) slowDown() {
	s.Network.Delay(network.Everywhere, pick[time.Duration](s.random, 1, 10, 30)*time.Millisecond)
	for _, m := range s.Brokers() {
		m.Disk.SetSyncLatency(pick[time.Duration](s.random, 2, 20, 60) * time.Millisecond)
	}
}

func (s *simulation) workloadOptions() workload.Options {
	o := workload.Defaults(nil, s.recorder)
	for _, m := range s.Brokers() {
		o.Brokers, o.Racks = append(o.Brokers, m.Addr()), append(o.Racks, m.Properties["broker.rack"])
	}
	o.Seed, o.Partitions, o.Pace, o.MemberLife = s.seed, 2, 500*time.Millisecond, 10*time.Second
	o.MaxValueBytes = pick(s.random, 4<<10, 4<<10, 256<<10) // large appends bypass the journal
	o.TopicLife = pick(s.random, 0, 6*time.Second)
	o.Dial = func(ctx context.Context, _, address string) (net.Conn, error) { return s.Dial(ctx, "tcp", address) }
	return o
}

func (s *simulation) recordReplicas(logs []workload.Log) {
	for _, log := range logs {
		for _, id := range log.Replicas {
			m := s.Broker(ident.Broker(id))
			var segments [][]byte
			for _, path := range m.SegmentsIn(sim.DataDir + "/" + log.Folder) {
				data, err := vfs.ReadFile(m.Disk.Mount(), path)
				must(s.t, err)
				segments = append(segments, data)
			}
			s.recorder.AddReplica(m.Host, log.Partition, segments)
		}
	}
}

// judge prints the anomalies, with the faults and all that happened in the first partition that has one.
func (s *simulation) judge() {
	events := s.recorder.History()
	anomalies := history.Check(events)
	if len(anomalies) == 0 && !s.t.Failed() {
		return
	}
	s.t.Logf("history:\n%v", slices.DeleteFunc(events, func(e history.Event) bool {
		return e.Kind != history.Fault && (len(anomalies) == 0 || e.Partition != anomalies[0].Partition)
	}))
	for _, anomaly := range anomalies {
		s.t.Errorf("anomaly: %v", anomaly)
	}
	s.t.Errorf("to run it again: make sim SEEDS=1 FROM=%d", s.seed)
}
