package console

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"github.com/sluice/sluice/internal/terminal"
	sluicev1 "github.com/sluice/sluice/proto/sluice/v1"
)

// Progress is a client's observer. On a terminal it draws a bar for the upload and one for the
// import. Elsewhere it prints only notes.
type Progress struct {
	out io.Writer

	mutex        sync.Mutex
	bars         *mpb.Progress
	upload, rows *bar
	size         int64
	// The upload's speed is measured from began, when it had sentBefore bytes.
	began, drawn time.Time
	sentBefore   int64
}

// NewProgress draws nothing until there is an import. Close it before printing anything else.
func NewProgress(out io.Writer) *Progress { return &Progress{out: out} }

// Changed shows the import's phase.
func (p *Progress) Changed(imp *sluicev1.Import) {
	if !IsTerminal(p.out) {
		return
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.bars == nil {
		p.bars = mpb.New(mpb.WithOutput(p.out), mpb.WithWidth(32), mpb.WithRefreshRate(100*time.Millisecond))
		if imp.GetUpload().GetStatus() == sluicev1.Upload_UPLOADING {
			p.size, p.upload = imp.GetUpload().GetSize(), newBar(p.bars)
			p.upload.set("uploading", "", 0, p.size)
		}
		p.rows = newBar(p.bars)
	}
	if p.upload != nil && imp.GetUpload().GetStatus() != sluicev1.Upload_UPLOADING {
		p.upload.set("uploaded", size(p.size), p.size, p.size)
	}
	progress, detail := imp.GetProgress(), ""
	switch {
	case progress.GetRowsTotal() > 0:
		detail = number(progress.GetRowsDone()) + " of " + number(progress.GetRowsTotal()) + " rows"
	case progress.GetRowsRead() > 0:
		detail = number(progress.GetRowsRead()) + " rows read"
	}
	phase := words(imp.GetStatus().String())
	if imp.GetStatus() == sluicev1.Import_WAITING_FOR_UPLOAD {
		phase = "waiting"
	}
	p.rows.set(phase, detail, int64(progress.GetRowsDone()), int64(progress.GetRowsTotal()))
}

// Sent moves the upload's bar.
func (p *Progress) Sent(bytes int64) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.upload == nil || time.Since(p.drawn) < 50*time.Millisecond && bytes < p.size {
		return
	}
	p.drawn = time.Now()
	if p.began.IsZero() {
		p.began, p.sentBefore = p.drawn, bytes
	}
	detail := size(bytes) + " of " + size(p.size)
	if elapsed := p.drawn.Sub(p.began); elapsed > 0 && bytes > p.sentBefore {
		speed := float64(bytes-p.sentBefore) / elapsed.Seconds()
		detail += fmt.Sprintf(", %s/s, %s left", size(int64(speed)), time.Duration(float64(p.size-bytes)/speed)*time.Second)
	}
	p.upload.set("uploading", detail, bytes, p.size)
}

// Note prints a line above the bars.
func (p *Progress) Note(text string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	out := p.out
	if p.bars != nil {
		out = p.bars
	}
	_, _ = fmt.Fprintln(out, terminal.Safe(text))
}

// Close wipes the bars.
func (p *Progress) Close() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.bars == nil {
		return
	}
	for _, b := range []*bar{p.upload, p.rows} {
		if b != nil {
			b.Abort(true)
		}
	}
	p.bars.Wait()
	p.bars, p.upload, p.rows = nil, nil, nil
}

// bar can go back and change its total, as an import does from phase to phase.
type bar struct {
	*mpb.Bar

	mutex         sync.Mutex
	phase, detail string
}

func newBar(bars *mpb.Progress) *bar {
	b := &bar{}
	show := func(text *string) decor.DecorFunc {
		return func(decor.Statistics) string {
			b.mutex.Lock()
			defer b.mutex.Unlock()
			return *text
		}
	}
	b.Bar = bars.New(0, mpb.BarStyle().Lbound("").Filler("━").Tip("━").Padding("·").Rbound(""),
		mpb.PrependDecorators(decor.Any(show(&b.phase), decor.WC{W: 11, C: decor.DindentRight})),
		mpb.AppendDecorators(decor.Any(show(&b.detail))))
	return b
}

func (b *bar) set(phase, detail string, done, total int64) {
	b.mutex.Lock()
	b.phase, b.detail = phase, detail
	b.mutex.Unlock()
	b.SetTotal(max(total, 1), false)
	b.SetCurrent(min(done, total))
}
