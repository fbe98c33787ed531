package storage

import "time"

// The thresholds that trade one cost against another.
const (
	// directBytes is the size from which an append skips the journal and is synced in its segment. Below it, writing
	// the bytes twice is cheaper than one more sync.
	directBytes = 128 << 10
	// Without sync.on.ack, many appends share a segment's sync. So while a log takes streamSyncs times directBytes
	// between two flushes, its appends go direct from one streamPieces-th of directBytes.
	streamSyncs, streamPieces = 2, 16
	// writeBackBytes of unwritten tail are written at once. A smaller tail waits for writeBackDelay, or for
	// writeBackGap for each tail that waits, since a write costs much the same whatever its size.
	writeBackBytes = 1 << 20
	writeBackDelay = time.Second
	writeBackGap   = time.Millisecond
	// pushBytes written to a segment are sent on to the disk, so that a checkpoint has little left to sync.
	pushBytes = 256 << 10
	// lagBytes are written through the page cache after a read that missed the tail.
	lagBytes = 32 << 20
	// spanBytes is the distance between index entries.
	spanBytes = 32 << 10
	// sendfileBytes is the size from which a read may return a Region, and maxRegions bounds their open files.
	sendfileBytes = 64 << 10
	maxRegions    = 256
	// parallelSyncs bounds the files synced side by side. A checkpoint with more to sync syncs the volume instead.
	parallelSyncs = 16

	// Unless the journal fills, a checkpoint is followed by a rest of checkpointGap for each segment that it synced.
	checkpointGap = 5 * time.Millisecond

	checkpointInterval = 5 * time.Second
	choreInterval      = time.Second
	idleBufferTime     = 2 * time.Second
	indexIdleTime      = time.Minute
)

// limits are the thresholds that depend on the volume, or that tests make small.
type limits struct {
	journalBytes     int64 // the most that journalBound allows
	journalFileBytes int64
	headroomBytes    int64 // free space that only internal topics may use
	directBytes      int
	indexFileBytes   int64         // a segment with less than this outside its index file is scanned instead
	stall            time.Duration // a disk that takes this long over one commit or write-back has failed
}

func limitsFor(volumeBytes int64) limits {
	fileBytes := min(max(volumeBytes/512>>20, 1), 16) << 20
	return limits{
		journalBytes:     min(max(volumeBytes/16, 8*fileBytes), 32*fileBytes),
		journalFileBytes: fileBytes,
		headroomBytes:    min(max(volumeBytes/50, 4<<20), 256<<20),
		directBytes:      directBytes,
		indexFileBytes:   4 << 20,
		stall:            30 * time.Second,
	}
}

// journalBound keeps a replay short. That writes every log's file for each memory's worth of the journal, so the more
// logs there are, the less the journal may hold.
func (l limits) journalBound(logs int) int64 {
	const manyLogs, bytesForMany = 10_000, 96 << 20
	return min(l.journalBytes, bytesForMany*manyLogs/int64(min(max(logs, 1), manyLogs)))
}
