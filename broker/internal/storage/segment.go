package storage

import (
	"cmp"
	"sort"

	"samsa.dev/samsa/broker/internal/ident"
	"samsa.dev/samsa/broker/internal/record"
)

// segment is one file of a log. It only grows: truncation and compaction put a new one in its place.
// Its fields are guarded by the log's mu, unless they say otherwise.
type segment struct {
	base, end    ident.Offset // compaction may leave no record at either
	version      uint64       // tells it from other segments that had its name
	size         int64
	maxTimestamp int64
	created      int64 // Unix milliseconds at which a leader took its first batch
	appended     int64 // by this broker's clock, of the last append

	flushed   int64  // bytes in the file; changed under both io and mu
	synced    int64  // bytes that a checkpoint covers
	indexed   int64  // bytes that the index file covers, as far as is known
	removedBy uint64 // the entry that moved the log's start past it, or 0

	// spans index the segment from the first one's position to its end. What comes before is loaded on demand.
	spans []span
	used  bool // since the last look for idle indexes

	pushed int64 // bytes sent on to the disk; guarded by io
	loose  bool  // the file may be too long; guarded by io once the segment is shared
	linked bool  // its name is durable; only for commits and flushes, which never sync at once
}

// span is a run of batches that all start within spanBytes of the first.
type span struct {
	offset       ident.Offset // the first batch's base
	position     int64
	maxTimestamp int64
}

func newSegment(base ident.Offset, version uint64, now int64) *segment {
	return &segment{base: base, end: base, version: version, maxTimestamp: record.NoTimestamp, created: now, appended: now}
}

func (seg *segment) extend(header record.Batch, now int64) {
	seg.spans = index(seg.spans, header, seg.size)
	seg.size += int64(header.Size())
	seg.end = header.LastOffset() + 1
	seg.maxTimestamp = max(seg.maxTimestamp, header.MaxTimestamp())
	seg.appended, seg.used = now, true
}

// index adds the batch at a position to spans.
func index(spans []span, header record.Batch, position int64) []span {
	if n := len(spans); n > 0 && position-spans[n-1].position < spanBytes {
		spans[n-1].maxTimestamp = max(spans[n-1].maxTimestamp, header.MaxTimestamp())
		return spans
	}
	return append(spans, span{offset: header.BaseOffset(), position: position, maxTimestamp: header.MaxTimestamp()})
}

// unindexed returns how many bytes at the front the spans do not cover.
func (seg *segment) unindexed() int64 {
	if len(seg.spans) == 0 {
		return seg.size
	}
	return seg.spans[0].position
}

// spanIndex returns the last span that starts at or below o, or -1.
func (seg *segment) spanIndex(o ident.Offset) int {
	return sort.Search(len(seg.spans), func(i int) bool { return seg.spans[i].offset > o }) - 1
}

// spanEnd returns the offset and the position that follow a span.
func (seg *segment) spanEnd(i int) (ident.Offset, int64) {
	if i+1 < len(seg.spans) {
		return seg.spans[i+1].offset, seg.spans[i+1].position
	}
	return seg.end, seg.size
}

// newest returns the time that retention counts from.
func (seg *segment) newest() int64 {
	if seg.maxTimestamp < 0 {
		return seg.appended
	}
	return seg.maxTimestamp
}

func (seg *segment) encode(b encoder) encoder {
	return b.ints(int64(seg.base), int64(seg.end), int64(seg.version), seg.size, seg.maxTimestamp, seg.created, seg.appended)
}

func decodeSegment(d *decoder) *segment {
	seg := &segment{
		base: d.offset(), end: d.offset(), version: uint64(d.int()), size: d.int(),
		maxTimestamp: d.int(), created: d.int(), appended: d.int(),
	}
	seg.flushed, seg.pushed = seg.size, seg.size
	return seg
}

func compareBase(seg *segment, base ident.Offset) int { return cmp.Compare(seg.base, base) }

func sizeOf(segments []*segment) (bytes int64) {
	for _, seg := range segments {
		bytes += seg.size
	}
	return bytes
}

// segmentsFrom returns the segments that end after o.
func (st *logState) segmentsFrom(o ident.Offset) []*segment {
	return st.segments[sort.Search(len(st.segments), func(i int) bool { return st.segments[i].end > o }):]
}
