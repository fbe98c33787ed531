package workload

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"samsa.dev/samsa/test/history"
)

// Log is a partition that was read to its end.
type Log struct {
	Partition history.Partition
	Folder    string // its name in a broker's data folder
	Replicas  []int32
}

// AwaitInSync returns once every broker says that every replica of the lasting topics is in sync, or with what is
// amiss after Patience.
func (r *Run) AwaitInSync(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, r.Patience)
	defer cancel()
	_, err := r.logs(ctx, r.lasting)
	return err
}

// Reread reads the lasting topics from their start to their present end, which makes their leaders check them.
func (r *Run) Reread(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, r.Patience)
	defer cancel()
	for _, t := range r.lasting {
		if _, err := r.read(ctx, t, history.Read); err != nil {
			return err
		}
	}
	return nil
}

// Finish ends the workload; call it once every fault has been undone. It waits for the cluster to recover by itself,
// stops the clients and reads everything a last time. A cluster that does not recover is recorded as an anomaly.
// The result is for history.Recorder.AddReplica, once the brokers have stopped cleanly.
func (r *Run) Finish(ctx context.Context) []Log {
	defer r.Close()
	var logs []Log
	steps := []struct {
		name string
		take func(context.Context) error
	}{
		{"waiting for the replicas", r.AwaitInSync},
		{"waiting for the group", r.consumers.awaitCommit},
		{"waiting for transactions", r.awaitTransactions},
		{"stopping the clients", func(context.Context) error { r.stopClients(); return nil }},
		{"writing to every partition", r.eachTopic(r.probe)},
		{"reading everything", r.eachTopic(r.seal)},
		{"scanning the table", r.scanLast},
		{"reading the commits", r.readCommits},
		{"waiting for the replicas again", func(ctx context.Context) (err error) {
			logs, err = r.logs(ctx, r.survivors())
			return err
		}},
	}
	for _, step := range steps {
		patient, cancel := context.WithTimeout(ctx, r.Patience)
		err := step.take(patient)
		cancel()
		if err != nil {
			r.Recorder.Report(history.DoesNotRecover, "%s: %v", step.name, err)
			return nil
		}
	}
	return logs
}

func (r *Run) survivors() []*topic {
	if r.reborn == nil {
		return r.lasting
	}
	return append([]*topic{r.reborn}, r.lasting...)
}

func (r *Run) eachTopic(do func(context.Context, *topic) error) func(context.Context) error {
	return func(ctx context.Context) error {
		for _, t := range r.survivors() {
			if err := do(ctx, t); err != nil {
				return fmt.Errorf("%s: %w", t.label, err)
			}
		}
		return nil
	}
}

// logs waits until every broker shows every replica in sync.
func (r *Run) logs(ctx context.Context, topics []*topic) (logs []Log, err error) {
	err = persist(ctx, func(ctx context.Context) error {
		logs = nil
		for _, t := range topics {
			views, err := r.views(ctx, t)
			if err != nil {
				return err
			}
			for i, view := range views {
				for _, p := range view.Partitions {
					if p.Leader < 0 || len(p.ISR) < len(p.Replicas) {
						return fmt.Errorf("%s says that %v has leader %d and %v of %v in sync",
							r.Brokers[i], t.partition(p.Partition), p.Leader, p.ISR, p.Replicas)
					}
				}
			}
			for _, p := range views[0].Partitions {
				logs = append(logs, Log{t.partition(p.Partition), fmt.Sprintf("%s-%d", t.name, p.Partition), p.Replicas})
			}
		}
		return nil
	})
	return logs, err
}

func (r *Run) probe(ctx context.Context, t *topic) error {
	p := r.newProducer(t, "probe", history.Write)
	defer p.close()
	answers := make(chan error, r.Partitions)
	for index := range r.Partitions {
		p.send(index, 0, func(err error) { answers <- err })
	}
	for range r.Partitions {
		select {
		case err := <-answers:
			if err != nil {
				return err
			}
		case <-ctx.Done():
			return errors.New("a write is not acknowledged")
		}
	}
	return nil
}

func (r *Run) seal(ctx context.Context, t *topic) error {
	ends, err := r.read(ctx, t, history.Final)
	for index, end := range ends {
		r.Recorder.Add(history.Event{Kind: history.Sealed, Partition: t.partition(index), Offset: end})
	}
	return err
}

// read records a topic's records as events of that kind, and returns the end offsets that it reached.
func (r *Run) read(ctx context.Context, t *topic, kind history.Kind) (ends map[int32]int64, err error) {
	name := t.label + "/reader"
	client := r.reader(name, "", t)
	defer client.Close()
	err = persist(ctx, func(ctx context.Context) (err error) {
		ends, err = r.ends(ctx, client, t)
		return err
	})
	if err != nil {
		return nil, err
	}
	reached := map[int32]int64{}
	for index := range r.Partitions {
		for reached[index] < ends[index] {
			if ctx.Err() != nil {
				return nil, fmt.Errorf("partition %d yields nothing from %d, and ends at %d", index, reached[index], ends[index])
			}
			maps.Copy(reached, r.poll(ctx, client, t, history.Event{Kind: kind, Actor: name}))
		}
	}
	return ends, nil
}

func (r *Run) readCommits(ctx context.Context) error {
	if r.Members == 0 {
		return nil
	}
	return persist(ctx, func(ctx context.Context) error { return r.consumers.recordCommitted(ctx, r.admin, "last") })
}
