// Package storage keeps a broker's logs: one folder of segments for each partition, and one journal for them all.
//
// The truth about a log is the last checkpoint plus the journal after it. Files only hold bytes: what lies in a file
// beyond the size that these two give it is never served. Three rules keep that truth recoverable:
//
//   - A change enters the journal under its log's mutex, so the journal orders each log's history.
//   - Bytes that a recovery might need are not overwritten, renamed or deleted until the entry that disowns them is
//     settled: synced, and followed by a synced block that says so.
//   - A journal file is reused only after a checkpoint that covers all its entries.
//
// Seven goroutines serve all logs: they commit, report progress, write back, checkpoint, compact, do the chores and
// watch for a hung disk. A flush has one of its own while it lasts.
//
// Locks are taken in this order: Store.checkpointing, Log.rewriting, Store.mu, Log.io, Log.mu, then the mutex of the
// journal or of a queue. The first two are turns, which may be held while waiting for the disk. No mutex is held across
// a sync.
package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"samsa.dev/samsa/broker/config"
	"samsa.dev/samsa/broker/internal/ident"
	"samsa.dev/samsa/broker/internal/refusal"
	"samsa.dev/samsa/broker/internal/vfs"
	"samsa.dev/samsa/broker/internal/waits"
)

var (
	// ErrCorrupt matches the errors of a log whose files do not hold what they should.
	ErrCorrupt = refusal.New(kerr.KafkaStorageError, "the log is corrupt")

	errClosed  = refusal.New(kerr.KafkaStorageError, "the broker's storage is closed")
	errRemoved = refusal.New(kerr.NotLeaderForPartition, "the partition was removed from this broker")
)

// Options say where a Store lives and what it may use.
type Options struct {
	FS     vfs.FS
	Dir    string
	Broker ident.Broker
	// MemoryBytes bounds the logs' tails. Zero means 64 MiB.
	MemoryBytes int64
	Settings    func() *config.Broker
	Logger      *slog.Logger
	// Holds is called before each pass of retention, and what it returns under a log's lock. Nil holds nothing.
	Holds func() func(ident.Partition) Hold
}

// Store is a data folder and the logs in it. It is safe for concurrent use.
type Store struct {
	fs       vfs.FS
	dir      string
	settings func() *config.Broker
	logger   *slog.Logger
	limits   limits
	lock     io.Closer
	boot     string
	starts   int64

	journal    *journal
	memory     memory
	disk       diskSpace
	tails      tailQueue
	untidy     logQueue
	progressed logQueue
	compacted  sync.Map // has as keys the logs that are compacted, and some that were
	counts     counters

	committing, writingBack activity

	holds        func() func(ident.Partition) Hold
	retentionDue atomic.Bool

	journalBound     atomic.Int64 // Reserve waits above this, and a checkpoint starts at half of it
	checkpointing    waits.Turn
	checkpointWanted waits.Signal
	checkpointed     uint64    // the last entry that the checkpoint on disk covers; guarded by checkpointing
	restUntil        time.Time // no checkpoint is due by the clock before this; guarded by checkpointing

	mu       sync.Mutex
	identity identityFile
	byID     map[ident.Partition]*Log     // logs in use
	byName   map[string]*Log              // those, and dropped ones whose folder has not moved yet
	setAside map[ident.Partition]struct{} // since the last Acknowledge

	closing  context.Context // ends at Close or on failure
	stop     context.CancelFunc
	refusing atomic.Bool // closing has ended
	workers  sync.WaitGroup

	failOnce  sync.Once
	failed    chan struct{}
	failure   error // set before failed is closed
	closeOnce sync.Once
	closeErr  error
}

// Open locks a data folder, making it if need be, and recovers its logs.
func Open(o Options) (*Store, error) { return open(o, limitsFor) }

func open(o Options, limitsFor func(volumeBytes int64) limits) (*Store, error) {
	s := newStore(o)
	if err := s.fs.MkdirAll(s.dir); err != nil {
		return nil, fmt.Errorf("making the data folder: %w", err)
	}
	var err error
	if s.lock, err = s.fs.Lock(s.dir); err != nil {
		return nil, fmt.Errorf("locking %s, which only one broker may use: %w", s.dir, err)
	}
	if err := s.recover(o.Broker, limitsFor); err != nil {
		s.stop()
		return nil, errors.Join(fmt.Errorf("opening %s: %w", s.dir, err), s.lock.Close())
	}
	go s.commitLoop()
	s.workers.Go(s.progressLoop)
	s.workers.Go(s.writeBackLoop)
	s.workers.Go(s.checkpointLoop)
	s.workers.Go(s.choreLoop)
	s.workers.Go(s.compactionLoop)
	s.workers.Go(s.watchdog)
	return s, nil
}

func newStore(o Options) *Store {
	if o.Holds == nil {
		o.Holds = func() func(ident.Partition) Hold { return func(ident.Partition) Hold { return Hold{} } }
	}
	s := &Store{
		holds: o.Holds, fs: o.FS, dir: filepath.Clean(o.Dir), settings: o.Settings, logger: o.Logger,
		checkpointing: waits.NewTurn(), checkpointWanted: waits.NewSignal(),
		byID: map[ident.Partition]*Log{}, byName: map[string]*Log{}, setAside: map[ident.Partition]struct{}{},
		failed: make(chan struct{}),
	}
	s.closing, s.stop = context.WithCancel(context.Background())
	s.memory.budget = o.MemoryBytes
	if o.MemoryBytes <= 0 {
		s.memory.budget = 64 << 20
	}
	s.tails.wake, s.untidy.wake, s.progressed.wake = waits.NewSignal(), waits.NewSignal(), waits.NewSignal()
	return s
}

// Close writes everything to its segments and marks the folder clean. After a failure it writes nothing.
func (s *Store) Close() error {
	s.closeOnce.Do(func() {
		s.refusing.Store(true)
		s.stop()
		s.workers.Wait()
		err := s.Err()
		if err == nil {
			err = s.checkpoint(true)
		}
		close(s.journal.quit)
		<-s.journal.done
		s.closeErr = errors.Join(err, s.journal.ring.close(), s.lock.Close())
	})
	return s.closeErr
}

// Failed is closed when the disk has failed. The Store then takes no more writes, and the broker must stop.
func (s *Store) Failed() <-chan struct{} { return s.failed }

// Err returns why the Store failed, or nil.
func (s *Store) Err() error {
	select {
	case <-s.failed:
		return s.failure
	default:
		return nil
	}
}

// fail stops the Store for good, and returns why.
func (s *Store) fail(cause error) error {
	s.failOnce.Do(func() {
		s.logger.Error("The disk failed; repair or replace it, then restart the broker", "folder", s.dir, "error", cause)
		s.failure = refusal.New(kerr.KafkaStorageError, "the disk failed: %v", cause)
		s.refusing.Store(true)
		close(s.failed)
		s.stop()
	})
	return s.failure
}

// synced takes the result of a sync. After a failed one the kernel may show data that the disk does not have, and a
// second sync would succeed without writing it. So it is never retried, and the next start is told.
func (s *Store) synced(err error) error {
	if err == nil || isOutOfFiles(err) { // with no file to sync through, no sync was tried
		return err
	}
	_ = vfs.WriteFile(s.fs, s.path(failedSyncName), nil) // this may fail too, and there is nothing else to try
	return s.fail(err)
}

// refusal returns why the Store takes no changes, or nil.
func (s *Store) refusal() error {
	if !s.refusing.Load() {
		return nil
	}
	if err := s.Err(); err != nil {
		return err
	}
	return errClosed
}
