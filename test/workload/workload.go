// Package workload drives a cluster with franz-go clients and records what they see as a history.
//
// It reaches brokers only through the dialer that it is given, and runs under testing/synctest when built with
// franz-go's synctests tag. Every client has a goroutine of its own, and they share nothing but the recorder.
package workload

import (
	"context"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"samsa.dev/samsa/test/history"
)

// Options describes a workload. Every field counts as given: start from Defaults.
type Options struct {
	Brokers  []string // the address of every broker
	Racks    []string // theirs, if they have any
	Recorder *history.Recorder
	// Dial connects the named client. Nil dials TCP.
	Dial func(ctx context.Context, client, address string) (net.Conn, error)
	// Logger, if set, returns the named client's logger.
	Logger func(client string) kgo.Logger
	Seed   uint64
	Prefix string // of the names of topics and groups

	Partitions        int32
	ReplicationFactor int16
	TopicConfig       map[string]string
	FlushGrace        time.Duration // see history.Unsynced

	Pace          time.Duration // the mean time between a producer's bursts; other clients act every few of these
	MaxValueBytes int           // one record in fifty has up to this size; the others are small
	Members       int           // of the consumer group
	MemberLife    time.Duration // the mean time after which a member leaves and joins again
	Processors    int           // clients that copy one topic to another in transactions, every second one in the older protocol
	Table         bool          // update and scan a compacted topic
	TopicLife     time.Duration // the mean time after which one topic is deleted and made again; 0 does without it

	RequestTimeout time.Duration
	Patience       time.Duration // how long each step of Start and Finish may take
}

// Defaults returns a light workload for three brokers.
func Defaults(brokers []string, recorder *history.Recorder) Options {
	return Options{
		Brokers: brokers, Recorder: recorder,
		Partitions: 3, ReplicationFactor: 3,
		Pace: 50 * time.Millisecond, MaxValueBytes: 4 << 10,
		Members: 2, MemberLife: 20 * time.Second, TopicLife: 10 * time.Second,
		Processors: 2, Table: true,
		RequestTimeout: 2 * time.Second, Patience: 2 * time.Minute,
	}
}

// Run is a running workload. End it with Finish or Close.
type Run struct {
	Options
	admin *kgo.Client
	// The clients of the topics that stay, of the group, and the goroutine that deletes and remakes a topic.
	steady, group, churn *crew
	consumers            *consumerGroup
	lasting              []*topic
	reborn               *topic       // the churned topic's present life, if any; churn's until that has stopped
	table                *topic       // nil if there is none
	processed, updated   atomic.Int64 // transactions that the processors and the table's writer have committed
}

// Start makes the topics and starts the clients.
func Start(ctx context.Context, options Options) (*Run, error) {
	r := &Run{Options: options, steady: newCrew(ctx), group: newCrew(ctx), churn: newCrew(ctx)}
	r.admin = r.client("admin")
	ctx, cancel := context.WithTimeout(ctx, r.Patience)
	defer cancel()
	for _, t := range []*topic{r.newTopic("synced", "", true), r.newTopic("unsynced", "", false)} {
		if err := r.create(ctx, t, [16]byte{}); err != nil {
			r.Close()
			return nil, fmt.Errorf("making topic %s: %w", t.name, err)
		}
		r.lasting = append(r.lasting, t)
		r.use(r.steady, t)
	}
	r.startGroup(r.lasting[0])
	if err := r.startTransactions(ctx); err != nil {
		r.Close()
		return nil, fmt.Errorf("making a topic for transactions: %w", err)
	}
	if r.TopicLife > 0 {
		r.churn.start(r.churnTopic)
	}
	return r, nil
}

func (r *Run) startTransactions(ctx context.Context) error {
	if r.Processors > 0 {
		copies := r.newTopic("copies", "", true)
		if err := r.create(ctx, copies, [16]byte{}); err != nil {
			return err
		}
		copies.transactional, r.lasting = true, append(r.lasting, copies)
		r.startProcessors(r.lasting[0], copies)
	}
	if r.Table {
		return r.startTable(ctx)
	}
	return nil
}

// Synced returns the name of the lasting topic that has sync.on.ack=true.
func (r *Run) Synced() string { return r.lasting[0].name }

// Close stops every client, without a last read.
func (r *Run) Close() {
	r.stopClients()
	r.admin.Close()
}

func (r *Run) stopClients() {
	r.churn.stop()
	r.group.stop()
	r.steady.stop()
}

// use starts the producers, the consumer and the watcher of a topic.
func (r *Run) use(c *crew, t *topic) {
	c.start(func(ctx context.Context) { r.produce(ctx, t, "writer-a", history.Write) })
	c.start(func(ctx context.Context) { r.produce(ctx, t, "writer-b", history.Write) })
	c.start(func(ctx context.Context) { r.produce(ctx, t, "hasty", history.LeaderWrite) })
	c.start(func(ctx context.Context) { r.tail(ctx, t) })
	c.start(func(ctx context.Context) { r.watchEnds(ctx, t) })
}

// client returns a client that gives up on a broker quickly, and never on the cluster.
func (r *Run) client(name string, extra ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(r.clientOptions(name, extra...)...)
	mustBeValid(name, err)
	return client
}

func (r *Run) clientOptions(name string, extra ...kgo.Opt) []kgo.Opt {
	backoff := min(max(r.Pace, 20*time.Millisecond), 250*time.Millisecond)
	options := []kgo.Opt{
		kgo.SeedBrokers(r.Brokers...),
		kgo.ClientID(name),
		kgo.DisableClientMetrics(),
		kgo.AlwaysRetryEOF(),
		kgo.RequestTimeoutOverhead(r.RequestTimeout),
		kgo.ProduceRequestTimeout(r.RequestTimeout),
		kgo.RetryTimeout(2 * r.RequestTimeout),
		kgo.RetryBackoffFn(func(tries int) time.Duration { return time.Duration(min(tries, 4)) * backoff }),
		kgo.MetadataMinAge(2 * backoff),
		kgo.MetadataMaxAge(10 * time.Second),
		kgo.Dialer(func(ctx context.Context, network, address string) (net.Conn, error) {
			ctx, cancel := context.WithTimeout(ctx, r.RequestTimeout)
			defer cancel()
			if r.Dial != nil {
				return r.Dial(ctx, name, address)
			}
			return new(net.Dialer).DialContext(ctx, network, address)
		}),
	}
	if r.Logger != nil {
		options = append(options, kgo.WithLogger(r.Logger(name)))
	}
	return append(options, extra...)
}

func mustBeValid(name string, err error) {
	if err != nil {
		panic(fmt.Sprintf("the options of client %s are invalid: %v", name, err))
	}
}

// dice are one client's random numbers.
type dice struct{ *rand.Rand }

func (r *Run) dice(client string) dice {
	name := fnv.New64a()
	_, _ = name.Write([]byte(client))
	return dice{rand.New(rand.NewPCG(r.Seed, name.Sum64()))}
}

func (d dice) about(mean time.Duration) time.Duration {
	return mean/2 + time.Duration(d.Int64N(int64(mean)+1))
}

// pause reports whether ctx outlasted the wait.
func pause(ctx context.Context, wait time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(wait):
		return true
	}
}

// persist repeats attempt until it succeeds. If ctx ends first, it returns the last error that is not ctx's.
func persist(ctx context.Context, attempt func(context.Context) error) error {
	var last error
	for {
		err := attempt(ctx)
		if err == nil {
			return nil
		}
		if last == nil || ctx.Err() == nil {
			last = err
		}
		if !pause(ctx, 200*time.Millisecond) {
			return last
		}
	}
}

// crew is a set of goroutines that stop together.
type crew struct {
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup
}

func newCrew(ctx context.Context) *crew {
	ctx, cancel := context.WithCancel(ctx)
	return &crew{ctx: ctx, cancel: cancel}
}

func (c *crew) start(work func(context.Context)) { c.running.Go(func() { work(c.ctx) }) }

func (c *crew) stop() {
	c.cancel()
	c.running.Wait()
}
