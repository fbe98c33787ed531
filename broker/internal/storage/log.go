package storage

import (
	"fmt"
	"sync"
	"sync/atomic"

	"samsa.dev/samsa/broker/config"
	"samsa.dev/samsa/broker/internal/ident"
	"samsa.dev/samsa/broker/internal/waits"
)

// Log is one replica's records. It is safe for concurrent use, but only one of Append, Replicate, Truncate and Reset
// may run at a time. Only the last two may wait for the disk.
type Log struct {
	store *Store

	// rewriting keeps truncation and compaction from changing the files together.
	rewriting waits.Turn
	staging   atomic.Bool // compaction is writing a file

	// io is held to change the folder or its files, and to release chunks of the tail.
	io      sync.Mutex
	claimed bool

	mu sync.Mutex
	logState
	cfg            config.Topic
	progress       func()
	progressQueued bool
	leader         bool
	floor          ident.Offset // tombstones stay from here on
	// durable is the end as of the last commit, since a log that syncs shares only synced commits. Hurry puts written ahead.
	written, durable ident.Offset
	// writtenStart is the start as of the last commit. A commit that moves it is always synced.
	writtenStart ident.Offset

	tail           []*chunk // the newest records; all before them are in their segments
	tailBytes      int
	unwrittenBytes int
	paceBytes      int   // what the last write-back wrote, as a guess at the next
	directAt       int64 // Unix milliseconds of the last direct append
	tailQueued     bool
	tailUrgent     bool
	readers        readership

	generation  uint64 // changes whenever bytes in a file may change or go, so that a reader can tell
	truncations uint64
	writeAfter  uint64 // no segment may be written until this entry is settled
	tidyAfter   uint64
	untidy      bool

	commit commitState // guarded by the journal's mutex
}

// Offsets are a log's marks. Start <= End, and Durable <= Written <= End.
type Offsets struct {
	Start   ident.Offset
	End     ident.Offset
	Written ident.Offset // records below it survive the death of the process
	Durable ident.Offset // and below this a power cut; without sync.on.ack it only follows Written

	DurableStart ident.Offset // records below it do not come back after a crash
}

func (s *Store) newLog(state logState) *Log {
	return &Log{store: s, logState: state, written: state.end, durable: state.end, writtenStart: state.start, rewriting: waits.NewTurn()}
}

func (l *Log) attach(cfg config.Topic, progress func()) {
	l.Configure(cfg)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.progress = progress
}

// Configure applies a topic's settings from now on.
func (l *Log) Configure(cfg config.Topic) {
	l.mu.Lock()
	defer l.mu.Unlock()
	old := l.cfg
	if l.cfg = cfg; cfg.Compact {
		l.store.compacted.Store(l, nil)
	}
	flags := l.flags &^ flagRelaxed
	if !cfg.SyncOnAck {
		flags |= flagRelaxed
	}
	// The entry is synced, and with it whatever waited under the old flush policy.
	if flags != l.flags || !cfg.SyncOnAck && (cfg.FlushInterval < old.FlushInterval || cfg.FlushMessages < old.FlushMessages) {
		l.setFlags(flags)
	}
}

func (l *Log) setFlags(f flags) {
	l.flags = f
	l.note(entryFlags, []byte{byte(f)})
}

// Offsets returns the log's marks.
func (l *Log) Offsets() Offsets {
	l.mu.Lock()
	defer l.mu.Unlock()
	return Offsets{Start: l.start, End: l.end, Written: l.written, Durable: l.durable, DurableStart: l.writtenStart}
}

// Size returns the bytes of all segments.
func (l *Log) Size() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return sizeOf(l.segments)
}

// SetCommitted tells the log the high watermark, which retention and compaction stay below.
func (l *Log) SetCommitted(hw ident.Offset) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.committed = max(min(hw, l.end), l.start)
	l.transactions.settle(l.committed)
}

// Committed returns the high watermark. After a crash it is that of the last checkpoint.
func (l *Log) Committed() ident.Offset {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.committed
}

// SetLeader says whether the log applies retention by itself. A follower's is given AdvanceStart instead.
func (l *Log) SetLeader(leader bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.leader = leader
}

// usable returns why the log takes no changes, or nil. The caller holds mu.
func (l *Log) usable() error {
	if l.fate != fateNone {
		return errRemoved
	}
	return l.store.refusal()
}

// Damage returns ErrCorrupt if the files were ever found damaged, be it by write-back, compaction or an earlier process.
func (l *Log) Damage() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.flags&flagCorrupt != 0 {
		return ErrCorrupt
	}
	return nil
}

// corrupt records that the log's files are damaged, and returns the error that says so. The caller holds mu.
func (l *Log) corrupt(cause error) error {
	if l.flags&flagCorrupt == 0 {
		l.store.logger.Error("A log is corrupt", "folder", l.name, "error", cause)
		l.setFlags(l.flags | flagCorrupt)
	}
	return fmt.Errorf("%w: %s: %w", ErrCorrupt, l.name, cause)
}
