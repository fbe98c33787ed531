package peer

import (
	"bytes"
	"io"
	"net"
	"testing"
	"time"
)

// caller sends fixed bytes, and keeps what it is sent.
type caller struct {
	net.Conn
	io.Reader
	heard bytes.Buffer
}

func (s *caller) Read(b []byte) (int, error)  { return s.Reader.Read(b) }
func (s *caller) Write(b []byte) (int, error) { return s.heard.Write(b) }
func (*caller) SetDeadline(time.Time) error   { return nil }

func FuzzGreetingAndFrames(f *testing.F) {
	for _, frames := range []string{"", "\x00\x00\x00\x02hi\x00\x00\x00\x00", "\x00\x00\x00\x09cut", "\xff\xff\xff\xff"} {
		f.Add([]byte(magic + "\x01\x01\x01" + frames))
	}
	f.Fuzz(func(t *testing.T, sent []byte) {
		c := &caller{Reader: bytes.NewReader(sent)}
		echo := func(conn *Conn) {
			for frame, err := conn.ReadFrame(); err == nil; frame, err = conn.ReadFrame() {
				_ = conn.WriteFrame(frame) // to memory
			}
		}
		if answer(c, map[Channel]func(*Conn){Control: echo}, new(Crowd)) != nil {
			if c.heard.Len() > 0 {
				t.Fatalf("a refused caller was sent %q", &c.heard)
			}
		} else if echoed := c.heard.Bytes()[len(greeting{}):]; !bytes.HasPrefix(sent[len(greeting{}):], echoed) {
			t.Fatalf("the frames in %q were read as %q", sent, echoed)
		}
	})
}
