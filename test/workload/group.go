package workload

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"samsa.dev/samsa/test/history"
)

// sessionTimeout is the shortest that a broker grants a classic member by default. The brokers should be given it
// as group.consumer.session.timeout.ms.
const sessionTimeout = 6 * time.Second

// consumerGroup reads one topic, commits, and asks what is committed.
type consumerGroup struct {
	*Run
	name     string
	topic    *topic
	attempts atomic.Int64
	accepted atomic.Int64
}

func (r *Run) startGroup(t *topic) {
	r.consumers = &consumerGroup{Run: r, name: r.Prefix + "group", topic: t}
	if r.Members == 0 {
		return
	}
	for i := range r.Members {
		r.group.start(func(ctx context.Context) { r.consumers.takePart(ctx, fmt.Sprintf("%s/member-%d", r.consumers.name, i)) })
	}
	r.group.start(r.consumers.audit)
}

// takePart is one member after another.
func (g *consumerGroup) takePart(ctx context.Context, name string) {
	// A commit that a client sent twice could land after a later one, so commits have a client that never retries.
	committer := g.client(name+"/commits", kgo.RequestRetries(0))
	defer committer.Close()
	ways := protocols(g.dice(g.name), g.topic)
	for dice := g.dice(name); ctx.Err() == nil; {
		life, cancel := context.WithTimeout(ctx, dice.about(g.MemberLife))
		present, depart := context.WithCancel(context.WithoutCancel(ctx))
		member := g.join(present, name, ways[dice.IntN(len(ways))])
		for pause(life, dice.about(4*g.Pace)) {
			next := g.poll(life, member, g.topic, history.Event{Kind: history.Read, Actor: name})
			if id, generation := member.GroupMetadata(); len(next) > 0 && generation > 0 {
				g.commit(life, committer, id, generation, next)
			}
		}
		cancel()
		// Closing leaves the group, which may hang while brokers are down. Its session ends then instead.
		impatience := time.AfterFunc(g.RequestTimeout, depart)
		member.Close()
		impatience.Stop()
		depart()
	}
}

func memberOptions(group string, t *topic) []kgo.Opt {
	return []kgo.Opt{
		kgo.ConsumerGroup(group), kgo.ConsumeTopics(t.name), kgo.DisableAutoCommit(),
		kgo.FetchMaxWait(time.Second),
		kgo.SessionTimeout(sessionTimeout), kgo.RebalanceTimeout(sessionTimeout), kgo.HeartbeatInterval(sessionTimeout / 8),
	}
}

func (g *consumerGroup) join(ctx context.Context, name string, protocol []kgo.Opt) *kgo.Client {
	return g.client(name, slices.Concat(memberOptions(g.name, g.topic), protocol, []kgo.Opt{
		kgo.WithContext(ctx),
		kgo.OnPartitionsAssigned(func(_ context.Context, client *kgo.Client, assigned map[string][]int32) {
			id, generation := client.GroupMetadata()
			for _, index := range assigned[g.topic.name] {
				g.Recorder.Add(history.Event{
					Kind: history.Own, Actor: id, Group: g.name, Generation: generation, Partition: g.topic.partition(index),
				})
			}
		}),
	})...)
}

func (g *consumerGroup) commit(ctx context.Context, client *kgo.Client, member string, generation int32, next map[int32]int64) {
	token := fmt.Sprintf("commit:%d", g.attempts.Add(1))
	request := kmsg.NewPtrOffsetCommitRequest()
	request.Group, request.MemberID, request.Generation = g.name, member, generation
	request.Topics = []kmsg.OffsetCommitRequestTopic{{Topic: g.topic.name, TopicID: g.topic.id}}
	for index, offset := range next {
		request.Topics[0].Partitions = append(request.Topics[0].Partitions,
			kmsg.OffsetCommitRequestTopicPartition{Partition: index, Offset: offset, LeaderEpoch: -1, Metadata: &token})
	}
	begin := g.Recorder.Now()
	outcomes := commitOutcomes(request.RequestWith(ctx, client))
	for index, offset := range next {
		outcome, answered := outcomes[index]
		if !answered {
			outcome = history.Unknown
		}
		if outcome == history.Acknowledged {
			g.accepted.Add(1)
		}
		g.Recorder.Add(history.Event{
			Kind: history.Commit, Actor: member, Begin: begin, Group: g.name, Generation: generation,
			Partition: g.topic.partition(index), Offset: offset, Value: token, Outcome: outcome,
		})
	}
}

// commitOutcomes leaves out the partitions whose outcome is unknown.
func commitOutcomes(response *kmsg.OffsetCommitResponse, err error) map[int32]history.Outcome {
	outcomes := map[int32]history.Outcome{}
	if err != nil {
		return outcomes
	}
	for _, t := range response.Topics {
		for _, p := range t.Partitions {
			switch p.ErrorCode {
			case 0:
				outcomes[p.Partition] = history.Acknowledged
			case kerr.IllegalGeneration.Code, kerr.UnknownMemberID.Code, kerr.StaleMemberEpoch.Code:
				outcomes[p.Partition] = history.Refused
			}
		}
	}
	return outcomes
}

func (g *consumerGroup) audit(ctx context.Context) {
	name := g.name + "/auditor"
	client := g.client(name)
	defer client.Close()
	for dice := g.dice(name); pause(ctx, dice.about(4*g.Pace)); {
		_ = g.recordCommitted(ctx, client, name) // no answer is no anomaly
	}
}

func (g *consumerGroup) recordCommitted(ctx context.Context, client *kgo.Client, actor string) error {
	begin := g.Recorder.Now()
	offsets, err := kadm.NewClient(client).FetchOffsets(ctx, g.name)
	if err := errors.Join(err, offsets.Error()); err != nil {
		return err
	}
	for index := range g.Partitions {
		offset, _ := offsets.Lookup(g.topic.name, index)
		g.Recorder.Add(history.Event{
			Kind: history.Committed, Actor: actor, Begin: begin, Group: g.name,
			Partition: g.topic.partition(index), Offset: offset.At, Value: offset.Metadata,
		})
	}
	return nil
}

// awaitCommit returns once the group has shown that it works.
func (g *consumerGroup) awaitCommit(ctx context.Context) error {
	before := g.accepted.Load()
	return persist(ctx, func(context.Context) error {
		if g.Members > 0 && g.accepted.Load() == before {
			return errors.New("no commit is accepted")
		}
		return nil
	})
}
