//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"samsa.dev/samsa/test/history"
	"samsa.dev/samsa/test/workload"
)

// flushGrace is the default flush.ms, and time for a busy machine to act on it.
const flushGrace = 4 * time.Second

// observation is the workload on a cluster, and its history.
type observation struct {
	*cluster
	run      *workload.Run
	recorder *history.Recorder
	file     string // where a history with anomalies goes
	// When the brokers' logs were last searched for fencings, and how many there were.
	looked   history.Moment
	fencings int
}

func observe(ctx context.Context, c *cluster, opts options, name string) (_ *observation, err error) {
	o := &observation{cluster: c, recorder: history.NewRecorder(), file: filepath.Join(opts.dir, name+".history")}
	w := workload.Defaults(c.addresses(), o.recorder)
	w.Seed, w.Prefix, w.Partitions, w.Patience, w.FlushGrace = opts.seed, name+"-", int32(opts.partitions), patience, flushGrace
	// Some records are large enough to bypass the journal, and segments roll every few seconds.
	w.Pace, w.MaxValueBytes, w.TopicConfig = 100*time.Millisecond, 200<<10, map[string]string{"segment.bytes": "262144"}
	for _, b := range c.brokers {
		w.Racks = append(w.Racks, b.host)
	}
	o.noteFencing()
	o.run, err = workload.Start(ctx, w)
	return o, err
}

// conclude reads everything a last time, stops the brokers, compares their disks and judges the history.
// After a failure it only judges what there is.
func (o *observation) conclude(ctx context.Context, failure error) error {
	if failure == nil {
		logs := o.run.Finish(ctx)
		o.noteFencing()
		if failure = o.collapsed(); failure == nil {
			failure = errors.Join(o.stop(), o.addReplicas(logs))
		}
	} else {
		o.run.Close()
	}
	h := o.recorder.History()
	say("  %d writes acknowledged, %d records read, %d commits, %d batches compared on disk",
		acknowledged(h, history.Write, history.LeaderWrite), len(h.Of(history.Read, history.Tail, history.Final)),
		acknowledged(h, history.Commit), len(h.Of(history.Stored)))
	for _, anomaly := range history.Check(h) {
		failure = errors.Join(failure, errors.New(anomaly.String()))
	}
	if failure == nil {
		return nil
	}
	return errors.Join(failure, os.WriteFile(o.file, []byte(h.String()), 0o644))
}

func (o *observation) addReplicas(logs []workload.Log) error {
	for _, log := range logs {
		for _, id := range log.Replicas {
			var segments [][]byte
			for _, name := range o.brokers[id].segments(log.Folder) {
				segment, err := os.ReadFile(name)
				if err != nil {
					return fmt.Errorf("comparing replicas: %w", err)
				}
				segments = append(segments, segment)
			}
			o.recorder.AddReplica(o.brokers[id].String(), log.Partition, segments)
		}
	}
	return nil
}

func acknowledged(h history.History, kinds ...history.Kind) (count int) {
	for _, e := range h.Of(kinds...) {
		if e.Outcome == history.Acknowledged {
			count++
		}
	}
	return count
}
