package replica

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"

	"samsa.dev/samsa/broker/internal/buffer"
	"samsa.dev/samsa/broker/internal/ident"
	"samsa.dev/samsa/broker/internal/metadata"
	"samsa.dev/samsa/broker/internal/storage"
)

// pushBytes bounds one partition's turn on a stream, so that a replica that is catching up does not hold up the rest.
const pushBytes = 1 << 20

// feed is the leader's side of an attempt whose log matched.
type feed struct {
	term   *Term
	out    *outlet
	handle handle
	next   ident.Offset // the first not yet sent; the outlet's sender owns it

	// Guarded by the partition's lock.
	queued    bool
	metDamage bool // what it is to send next is corrupt
	sent      marks
	reported  report
}

// marks are the offsets that each push carries.
type marks struct{ start, watermark, compacted ident.Offset }

func (t *Term) marks(start ident.Offset) marks {
	m := marks{start: start, watermark: t.quorum.Watermark(), compacted: t.compacted}
	if t.withheld() {
		m.watermark = ident.NoOffset
	}
	return m
}

// withheld is Bounds.Withheld, which followers learn from a push without a watermark.
func (t *Term) withheld() bool { return t.p.config.Compact && !t.quorum.Settled() }

// compare tells a follower what to cut, unless its log is a prefix of the leader's.
func (t *Term) compare(h handle, theirs metadata.LogPosition) (correction message, differs bool) {
	offsets := t.p.log.Offsets()
	if theirs.End < offsets.Start || theirs.Epoch == ident.NoEpoch && theirs.End > offsets.End {
		return t.reset(h), true
	}
	if theirs.Epoch == ident.NoEpoch {
		return message{}, false
	}
	// With no epoch that old, end is where the leader's log starts, and nothing before that matters.
	epoch, end := t.p.log.EpochEnd(theirs.Epoch)
	rewind := message{kind: kindRewind, handle: h, position: metadata.LogPosition{Epoch: epoch, End: end}}
	return rewind, end < theirs.End || epoch != theirs.Epoch && epoch != ident.NoEpoch
}

// attach returns a feed, in place of the follower's older one. The caller must queue it: its first push says "matched".
func (t *Term) attach(out *outlet, h handle, next ident.Offset) *feed {
	t.detach(func(f *feed) bool { return f.out.follower.Broker == out.follower.Broker })
	f := &feed{term: t, out: out, handle: h, next: next, queued: true, reported: report{durable: ident.NoOffset}}
	t.feeds = append(t.feeds, f)
	t.p.m.news.Wake()
	return f
}

func (t *Term) reset(h handle) message {
	start, state := t.p.log.StartState()
	return message{kind: kindReset, handle: h, start: start, data: state}
}

func (t *Term) detach(matches func(*feed) bool) {
	if i := slices.IndexFunc(t.feeds, matches); i >= 0 {
		t.quorum.Forget(t.feeds[i].out.follower.Broker)
		t.feeds = slices.Delete(t.feeds, i, i+1)
		t.p.stir()
	}
}

// enqueue gives the feed a turn on its stream, at the next flush.
func (f *feed) enqueue() {
	if !f.queued {
		f.queued = true
		f.out.enqueue(f)
	}
}

// push appends the feed's next message to a frame, and reports whether the feed has more to send.
func (f *feed) push(frame []byte) (_ []byte, more bool) {
	end, marks, limits, attached := f.takeTurn()
	if !attached {
		return frame, false
	}
	before := len(frame)
	m := message{kind: kindPush, handle: f.handle, start: marks.start, watermark: marks.watermark, compacted: marks.compacted}
	frame = m.appendTo(frame)
	if f.next >= end {
		return frame, false
	}
	allowed := limits.allowed()
	if allowed <= 0 {
		f.retryLater(nil)
		return frame, false
	}
	frame = buffer.Grow(frame, int(min(f.term.Span(f.next, end), allowed)))
	result, err := f.term.Read(storage.Query{From: f.next, Limit: end, MaxBytes: int(allowed), AtLeastOne: true}, frame)
	if errors.Is(err, kerr.OffsetOutOfRange) {
		reset := f.term.reset(f.handle)
		return reset.appendTo(frame[:before]), false
	} else if err != nil {
		f.retryLater(err)
		return frame[:before], false
	}
	read := len(result.Bytes) - len(frame)
	binary.BigEndian.PutUint32(result.Bytes[len(frame)-4:], uint32(read)) // the length of the message's data
	f.next = result.Next
	limits.spend(read)
	return result.Bytes, read > 0 && f.next < end
}

func (f *feed) takeTurn() (end ident.Offset, _ marks, _ throttles, attached bool) {
	t := f.term
	t.p.mu.Lock()
	defer t.p.mu.Unlock()
	offsets := t.p.log.Offsets()
	f.queued, f.sent = false, t.marks(offsets.Start)
	return offsets.End, f.sent, f.throttles(), slices.Contains(t.feeds, f)
}

// retryLater makes the next tick enqueue the feed.
func (f *feed) retryLater(cause error) {
	f.term.p.mu.Lock()
	defer f.term.p.mu.Unlock()
	f.sent.start, f.metDamage = ident.NoOffset, errors.Is(cause, storage.ErrCorrupt)
	f.term.p.stir()
}

func (f *feed) requeue() {
	f.term.p.mu.Lock()
	defer f.term.p.mu.Unlock()
	f.enqueue()
}

// report takes the follower's word on what it has made durable.
func (f *feed) report(r report) {
	t := f.term
	t.p.mu.Lock()
	defer t.p.mu.Unlock()
	if !slices.Contains(t.feeds, f) {
		return
	}
	if r.start != f.reported.start {
		t.p.tellWatchers() // a trim may wait for it
	}
	if r.read && !f.reported.read {
		f.enqueue()
	}
	f.reported = r
	t.p.stir()
	outside := t.quorum.Report(f.out.follower, r.durable, r.compacted)
	t.advance()
	if outside {
		t.propose()
	}
}

func (f *feed) close() {
	f.term.p.mu.Lock()
	defer f.term.p.mu.Unlock()
	f.term.detach(func(other *feed) bool { return other == f })
}
