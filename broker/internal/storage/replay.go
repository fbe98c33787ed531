package storage

import (
	"bytes"
	"fmt"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"samsa.dev/samsa/broker/internal/ident"
	"samsa.dev/samsa/broker/internal/record"
)

// replay applies the journal to a checkpoint's logs. It runs before the Store is shared, so it needs no locks.
type replay struct {
	store   *Store
	folders []string // sorted
	logs    map[uint64]*replayedLog
	cuts    map[uint64][]futureCut // by incarnation
	scan    *journalScan
	damaged bool
}

type replayedLog struct {
	*Log
	halted bool // a batch is missing, so nothing that builds on it applies
	lost   bool // the folder is missing
}

// futureCut is an entry that disowns a log's records from an offset on. Those are not written again, because their
// place in the file may by now hold a direct write, of which the journal has no copy.
type futureCut struct {
	entry uint64
	end   ident.Offset
}

func newReplay(s *Store, folders []string, states []logState) (*replay, error) {
	r := &replay{store: s, folders: folders, logs: map[uint64]*replayedLog{}, cuts: map[uint64][]futureCut{}}
	for _, state := range states {
		l := &replayedLog{Log: s.newLog(state)}
		r.logs[state.incarnation] = l
		for _, seg := range l.segments {
			seg.synced = seg.size
		}
		if l.fate != fateNone {
			if err := l.vacate(); err != nil {
				return nil, err
			}
		} else if len(l.segments) > 0 {
			r.needFolder(l)
		}
	}
	return r, nil
}

// needFolder starts a log afresh if its folder, which held records, is gone.
func (r *replay) needFolder(l *replayedLog) {
	if _, found := slices.BinarySearch(r.folders, l.name); found {
		return
	}
	l.releaseTail(len(l.tail))
	l.logState = logState{
		id: l.id, name: l.name, internal: l.internal, incarnation: l.incarnation, lastEntry: l.lastEntry,
		flags: l.flags | flagDoubted,
	}
	l.halted, l.lost = true, true
	l.markUntidy()
}

func (r *replay) run(from checkpointHeader) (err error) {
	if r.scan, err = r.store.scanJournal(from, r.noteCut); err != nil {
		return err
	}
	for _, l := range r.logs {
		l.loosen()
	}
	for _, b := range r.scan.blocks {
		if err := r.scan.entries(b, r.apply); err != nil {
			return err
		}
		// Each pass opens every log's file. No client holds memory yet, so the tails may take the clients' share too.
		if r.store.memory.used.Load() <= 2*r.store.memory.budget {
			continue
		}
		if err := r.writeAll(); err != nil {
			return err
		}
	}
	if err := r.writeAll(); err != nil {
		return err
	}
	if r.damaged = r.scan.damaged; r.damaged {
		r.store.logger.Error("The journal is damaged, so every log may have lost records", "afterEntry", r.scan.last)
		return r.salvage()
	}
	return nil
}

func (r *replay) writeAll() error {
	var writes errgroup.Group
	logs := slices.Collect(maps.Values(r.logs))
	for some := range slices.Chunk(logs, len(logs)/runtime.GOMAXPROCS(0)+1) {
		writes.Go(func() error {
			for _, l := range some {
				if err := l.emptyTail(); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return writes.Wait()
}

func (r *replay) noteCut(e entry) error {
	c := futureCut{entry: e.number}
	switch e.kind {
	case entryDrop:
	case entryState:
		d := decoder{rest: e.payload}
		if state := decodeState(&d); len(state.segments) > 0 {
			c.end = state.end
		}
	default:
		return nil
	}
	r.cuts[e.incarnation] = append(r.cuts[e.incarnation], c)
	return nil
}

func (r *replay) isCut(e entry, base ident.Offset) bool {
	return slices.ContainsFunc(r.cuts[e.incarnation], func(c futureCut) bool {
		return c.entry > e.number && c.entry <= r.scan.last && c.end <= base
	})
}

func (r *replay) apply(e entry) error {
	d := &decoder{rest: e.payload}
	l := r.logs[e.incarnation]
	if e.kind == entryCreate && r.logs[e.number] == nil {
		state := decodeState(d)
		state.incarnation, state.lastEntry = e.number, e.number
		r.logs[e.number] = &replayedLog{Log: r.store.newLog(state)}
	}
	if l == nil || e.number <= l.lastEntry || l.fate != fateNone {
		return d.err
	}
	var err error
	switch {
	case e.kind == entryDrop && len(e.payload) == 1:
		l.fate = fate(e.payload[0])
		err = l.vacate()
	case e.kind == entryReplace && !l.lost:
		merged := decodeSegment(d)
		err = l.install(merged, d.offset()) // its sync is left to the checkpoint, like that of any segment that grew
	case !l.halted:
		err = r.applyInOrder(l, e, d)
	}
	if l.lastEntry = e.number; err == nil {
		err = d.err
	}
	return err
}

// applyInOrder applies the entries that assume all before them.
func (r *replay) applyInOrder(l *replayedLog, e entry, d *decoder) error {
	switch {
	case e.kind == entryBatch || e.kind == entryDirect:
		return r.applyBatch(l, e)
	case e.kind == entryState:
		err := l.emptyTail()
		l.logState = decodeState(d)
		l.loosen()
		return err
	case e.kind == entryStart:
		l.advanceStart(d.offset(), e.number)
	case e.kind == entryFlags && len(e.payload) == 1:
		l.flags = flags(e.payload[0])
	default:
		return fmt.Errorf("entry %d is of unknown kind %d", e.number, e.kind)
	}
	return nil
}

func (r *replay) applyBatch(l *replayedLog, e entry) error {
	size, err := record.Peek(e.payload)
	if err != nil || e.kind == entryBatch && size != len(e.payload) {
		return errMalformed
	}
	header := record.Batch(e.payload[:record.HeaderSize])
	if r.isCut(e, header.BaseOffset()) {
		return nil
	}
	if e.kind == entryBatch {
		l.buffer(header, e.payload[record.HeaderSize:], e.rolls, e.time)
		l.loosen()
		return nil
	}
	if e.number <= r.scan.synced {
		r.needFolder(l)
	} else if whole, err := l.holds(header, e.rolls); err != nil {
		return err
	} else if !whole {
		l.halted = true
		if _, found := slices.BinarySearch(r.folders, l.name); !found && l.flags&flagRelaxed != 0 {
			l.flags |= flagDoubted // the batch may have been reported
		}
	}
	if l.halted {
		return nil
	}
	return l.adopt(header, e.rolls, e.time)
}

// holds reports whether a direct write that may not have been synced is in its file.
func (l *replayedLog) holds(header record.Batch, rolls bool) (whole bool, err error) {
	if !l.claimed { // the file may have survived a power cut that its folder's marker did not
		if _, err := l.claim(); err != nil {
			return false, err
		}
	}
	seg := l.active()
	if rolls || seg == nil {
		seg = &segment{base: header.BaseOffset()}
	}
	err = l.scan(seg, seg.size, seg.size+int64(header.Size()), func(sc *scanner) error {
		whole = sc.nextBatch() && bytes.HasPrefix(sc.header, header)
		return sc.err
	})
	if isDamage(err) {
		return false, nil
	}
	return whole, err
}

// adopt extends the log by a batch that is already in its file.
func (l *replayedLog) adopt(header record.Batch, rolls bool, now int64) error {
	if err := l.emptyTail(); err != nil {
		return err
	}
	l.extend(header, header[record.HeaderSize:], rolls, now)
	l.active().flushed = l.active().size
	l.loosen()
	return nil
}

// loosen notes that write-back may have run ahead of the journal in the active segment.
func (l *replayedLog) loosen() {
	if seg := l.active(); seg != nil {
		seg.loose = true
	}
}
