package workload

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"samsa.dev/samsa/test/history"
)

// reader returns a client that reads every partition from its start. With a rack, it may read from followers.
func (r *Run) reader(name, rack string, t *topic) *kgo.Client {
	isolation := kgo.ReadUncommitted()
	if t.transactional {
		isolation = kgo.ReadCommitted()
	}
	return r.client(name, kgo.ConsumeTopics(t.name), kgo.FetchMaxWait(time.Second), kgo.FetchIsolationLevel(isolation), kgo.KeepControlRecords(),
		kgo.ConsumeResetOffset(kgo.NewOffset().AtStart()), kgo.Rack(rack))
}

func (r *Run) tail(ctx context.Context, t *topic) {
	name := t.label + "/tail"
	racks := append([]string{""}, r.Racks...)
	client := r.reader(name, racks[r.dice(name).IntN(len(racks))], t)
	defer client.Close()
	for ctx.Err() == nil {
		r.poll(ctx, client, t, history.Event{Kind: history.Tail, Actor: name})
	}
}

// poll records each record that it gets as a copy of event, and returns the next offset of the partitions that had any.
func (r *Run) poll(ctx context.Context, client *kgo.Client, t *topic, event history.Event) map[int32]int64 {
	fetches := client.PollFetches(ctx)
	fetches.EachError(func(_ string, partition int32, err error) {
		// franz-go has no error value for a wrong checksum, or for any other batch that it cannot read.
		if strings.Contains(err.Error(), "unable to consume offset") {
			r.Recorder.Report(history.Corrupt, "%s reading %v: %v", event.Actor, t.partition(partition), err)
		}
	})
	next := map[int32]int64{}
	fetches.EachRecord(func(record *kgo.Record) {
		if next[record.Partition] = record.Offset + 1; record.Attrs.IsControl() {
			return
		}
		value, _, _ := bytes.Cut(record.Value, []byte(valueSeparator))
		event.Partition, event.Offset, event.Value = t.partition(record.Partition), record.Offset, string(value)
		r.Recorder.Add(event)
	})
	if len(next) == 0 {
		pause(ctx, r.Pace)
	}
	return next
}

func (r *Run) watchEnds(ctx context.Context, t *topic) {
	name := t.label + "/watcher"
	client := r.client(name, kgo.RequestRetries(0))
	defer client.Close()
	for dice := r.dice(name); pause(ctx, dice.about(3*r.Pace)); {
		begin := r.Recorder.Now()
		ends, _ := r.ends(ctx, client, t)
		for index, end := range ends {
			r.Recorder.Add(history.Event{
				Kind: history.EndOffset, Actor: name, Begin: begin, Partition: t.partition(index), Offset: end,
			})
		}
	}
}

// ends returns the end offsets that it could learn, and an error unless that is all of them.
func (r *Run) ends(ctx context.Context, client *kgo.Client, t *topic) (map[int32]int64, error) {
	listed, err := kadm.NewClient(client).ListEndOffsets(ctx, t.name)
	ends := map[int32]int64{}
	listed.Each(func(o kadm.ListedOffset) {
		if o.Err == nil {
			ends[o.Partition] = o.Offset
		}
	})
	if len(ends) < int(r.Partitions) {
		return ends, errors.Join(errors.New("an end offset is missing"), err, listed.Error())
	}
	return ends, nil
}
