package traces

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/parquet-go/parquet-go"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/parquetfile"
)

var ledgerRows = []model.LedgerRow{
	{
		Arm: "v1.1", Session: "=cmd()", Thread: "main", Time: 1e6, Turn: "-1", Model: "gpt-5.4", Effort: model.Low, Reason: "jev",
		Uncached: model.CountOf(1), CacheRead: model.CountOf(0), CacheWrite: model.CountOf(3), Output: model.CountOf(4),
		Simulated: true, Cost: model.Cost{Known: must(model.ParseUSD("0.000000000000000258"))},
	},
	{Arm: "recorded", Session: "s", Thread: "main", Time: 2e6, Cost: model.Cost{Known: must(model.ParseUSD("1.5")), Unknown: true}},
}

func writeLedger(t *testing.T, w io.Writer, extension string, rows []model.LedgerRow) {
	t.Helper()
	ledger := must(NewLedger(w, extension))
	if err := errors.Join(ledger.Write(rows), ledger.Close()); err != nil {
		t.Fatal(err)
	}
}

func TestCSVLedger(t *testing.T) {
	const want = `arm,session,thread,time,turn,model,effort,reason,uncached_tokens,cache_read_tokens,cache_write_tokens,output_tokens,simulated,usd,known_usd
v1.1,'=cmd(),main,1970-01-01T00:00:01Z,'-1,gpt-5.4,low,jev,1,0,3,4,true,0.000000000000000258,0.000000000000000258
recorded,s,main,1970-01-01T00:00:02Z,,,,,,,,,false,,1.5
`
	var got strings.Builder
	if writeLedger(t, &got, ".csv", ledgerRows); got.String() != want {
		t.Errorf("got\n%s", &got)
	}
}

func TestParquetLedger(t *testing.T) {
	type row struct {
		Session string    `parquet:"session,optional"`
		Output  *int64    `parquet:"output_tokens,optional"`
		USD     *[16]byte `parquet:"usd,optional"`
	}
	var out bytes.Buffer
	writeLedger(t, &out, ".parquet", slices.Repeat(ledgerRows, parquetfile.GroupRows/2+1))
	rows := must(parquet.Read[row](bytes.NewReader(out.Bytes()), int64(out.Len())))
	a, b := rows[len(rows)-2], rows[len(rows)-1]
	if len(rows) != parquetfile.GroupRows+2 || a.Session != "=cmd()" || *a.Output != 4 || *a.USD != [16]byte{14: 1, 15: 2} || b.Output != nil || b.USD != nil {
		t.Errorf("got %d rows, the last %+v and %+v", len(rows), a, b)
	}
}

func TestArrowLedger(t *testing.T) {
	var out bytes.Buffer
	writeLedger(t, &out, ".arrow", ledgerRows)
	batch := must(must(ipc.NewFileReader(bytes.NewReader(out.Bytes()))).Record(0))
	for name, want := range map[string]string{"session": `["=cmd()" "s"]`, "output_tokens": "[4 (null)]", "usd": "[{258 0} (null)]", "time": "[1000000 2000000]"} {
		if got := batch.Column(batch.Schema().FieldIndices(name)[0]).String(); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestWritersReportAFullDisk(t *testing.T) {
	errs := map[string]error{"traces": Write(t.Context(), fullDisk{}, read(t, fixtureCSV))}
	for _, extension := range []string{".parquet", ".arrow", ".csv"} {
		ledger := must(NewLedger(fullDisk{}, extension))
		errs[extension] = errors.Join(ledger.Write(ledgerRows), ledger.Close())
	}
	for name, err := range errs {
		if !errors.Is(err, syscall.ENOSPC) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestLedgerRefusesOtherFormats(t *testing.T) {
	_, err := NewLedger(io.Discard, ".parqet")
	wantError(t, err, `did you mean ".parquet"?`)
}
