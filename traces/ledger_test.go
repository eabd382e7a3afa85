package traces

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"reflect"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/parquet-go/parquet-go"

	"github.com/replay/replay/model"
)

var ledgerRows = []model.LedgerRow{
	{
		Arm: "v1.1", Session: "=cmd()", Thread: "main", Time: 1e6, Turn: "-1", Model: "gpt-5.4", Effort: model.Low, Reason: "jev",
		Uncached: model.CountOf(1), CacheRead: model.CountOf(0), CacheWrite: model.CountOf(3), Output: model.CountOf(4),
		Simulated: true, Cost: model.Cost{Known: usd("0.000000000000000258")},
	},
	{
		Arm: "recorded", Session: "s", Thread: "main", Time: 2e6, Cost: model.Cost{Known: usd("45"), Unknown: true},
		Kind: "ping", Provider: "openai", RecordedModel: "gpt-5", ServedTier: model.Fast, SignalTier: model.Strong, CacheWriteLong: model.CountOf(2),
		Parts: model.LedgerParts{
			Tokens: [...]model.USD{usd("1"), usd("2"), usd("3"), usd("4"), usd("5")},
			Jev:    usd("6"), Edge: usd("7"), Search: usd("8"), ExtraWork: usd("9"),
		},
		Labels: &model.Labels{{Name: "label_tier", Value: "a"}, {Name: "project", Value: "@x\x1b[2J"}, {Name: "tier", Value: "b"}, {Name: "usd", Value: "007"}},
	},
}

func usd(text string) model.USD { return must(model.ParseUSD(text)) }

func writeLedger(t *testing.T, w io.Writer, extension string, rows []model.LedgerRow, labels ...string) {
	t.Helper()
	ledger := must(NewLedger(w, extension))
	if err := errors.Join(ledger.SetLabels(labels), ledger.Write(rows), ledger.Close()); err != nil {
		t.Fatal(err)
	}
}

func TestCSVLedger(t *testing.T) {
	const want = "arm,session,thread,time,turn,model,effort,reason,uncached_tokens,cache_read_tokens,cache_write_tokens,output_tokens,simulated,usd,known_usd," +
		"kind,provider,recorded_model,tier,signal,underserved,cache_write_long_tokens," +
		"uncached_usd,cache_read_usd,cache_write_usd,cache_write_long_usd,output_usd,jev_usd,edge_usd,search_usd,extra_work_usd," +
		"label_tier,project,label_label_tier,label_usd\n" +
		"v1.1,'=cmd(),main,1970-01-01T00:00:01Z,'-1,gpt-5.4,low,jev,1,0,3,4,true,0.000000000000000258,0.000000000000000258,,,,,,,,0,0,0,0,0,0,0,0,0,,,,\n" +
		"recorded,s,main,1970-01-01T00:00:02Z,,,,,,,,,false,,45,ping,openai,gpt-5,fast,strong,true,2,1,2,3,4,5,6,7,8,9,a,'@x\uFFFD[2J,b,007\n"
	var got strings.Builder
	if writeLedger(t, &got, ".csv", ledgerRows, "label_tier", "project", "tier", "usd"); got.String() != want {
		t.Errorf("got\n%s", &got)
	}
}

func TestRowsMayBeReusedOnceWritten(t *testing.T) {
	var out strings.Builder
	ledger, labels := must(NewLedger(&out, ".csv")), model.Labels{{Name: "project", Value: "first"}}
	rows := []model.LedgerRow{{Arm: "a", Labels: &labels}}
	err := errors.Join(ledger.SetLabels([]string{"project"}), ledger.Write(rows))
	rows[0].Arm, labels = "b", model.Labels{{Name: "project", Value: "second"}}
	if err := errors.Join(err, ledger.Write(rows), ledger.Close()); err != nil || !regexp.MustCompile(`\na,.*,first\nb,.*,second\n$`).MatchString(out.String()) {
		t.Errorf("got %v and\n%s", err, &out)
	}
}

func TestLabelsComeBeforeRows(t *testing.T) {
	ledger := must(NewLedger(io.Discard, ".csv"))
	wantError(t, errors.Join(ledger.Write(ledgerRows), ledger.SetLabels([]string{"project"})), "before its first row")
}

// variedRows gives rows whose columns come in long runs and short ones, with and without empty cells.
func variedRows(n int) []model.LedgerRow {
	random, rows := rand.New(rand.NewPCG(1, 2)), make([]model.LedgerRow, n)
	unit := usd("0.000123456789012345")
	for i := range rows {
		r := &rows[i]
		r.Arm, r.Session, r.Time = "arm", fmt.Sprint("s", i/100), model.Time(random.Int64N(1e15))
		r.Turn, r.Simulated = strings.Repeat("t", random.IntN(3)), random.IntN(2) == 0
		r.ServedTier, r.SignalTier = model.Tier(i/1000%5), model.Tier(random.IntN(5))
		r.Cost = model.Cost{Known: unit.Times(random.Int64N(1000) * 1e6), Unknown: random.IntN(9) == 0}
		r.Parts.Jev = unit.Times(int64(i / 50))
		if random.IntN(4) > 0 {
			r.Output = model.CountOf(random.Int64N(model.MaxCount))
		}
	}
	return rows
}

// TestParquetLedger reads the file back with the library, which shares no code with the writer's pages.
func TestParquetLedger(t *testing.T) {
	type row struct {
		Arm         string    `parquet:"arm,optional"`
		Session     string    `parquet:"session,optional"`
		Turn        *string   `parquet:"turn,optional"`
		Reason      *string   `parquet:"reason,optional"`
		Time        int64     `parquet:"time,optional,timestamp(microsecond)"`
		Uncached    *int64    `parquet:"uncached_tokens,optional"`
		Output      *int64    `parquet:"output_tokens,optional"`
		Simulated   bool      `parquet:"simulated,optional"`
		Underserved *bool     `parquet:"underserved,optional"`
		USD         *[16]byte `parquet:"usd,optional"`
		Jev         *[16]byte `parquet:"jev_usd,optional"`
	}
	stored := func(amount model.USD) *[16]byte {
		return (*[16]byte)(amount.Decimal().Shift(18).BigInt().FillBytes(make([]byte, 16)))
	}
	for _, n := range []int{0, 1, 1<<15 + 77} {
		var out bytes.Buffer
		rows := variedRows(n)
		writeLedger(t, &out, ".parquet", rows)
		got := must(parquet.Read[row](bytes.NewReader(out.Bytes()), int64(out.Len())))
		if len(got) != n {
			t.Fatalf("got %d rows, want %d", len(got), n)
		}
		for i, r := range rows {
			want := row{Arm: r.Arm, Session: r.Session, Time: int64(r.Time), Simulated: r.Simulated, Jev: stored(r.Parts.Jev)}
			if r.Turn != "" {
				want.Turn = &r.Turn
			}
			if r.Output.Known() {
				want.Output = new(r.Output.Or(0))
			}
			if r.ServedTier != model.NoTier && r.SignalTier != model.NoTier {
				want.Underserved = new(r.ServedTier < r.SignalTier)
			}
			if !r.Cost.Unknown {
				want.USD = stored(r.Cost.Known)
			}
			if !reflect.DeepEqual(got[i], want) {
				t.Fatalf("row %d of %d: got %+v, want %+v", i, n, got[i], want)
			}
		}
	}
}

func TestALedgerIsTheSameOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	rows := variedRows(1 << 14)
	digest := func(extension string, cores int) string {
		runtime.GOMAXPROCS(cores)
		hash := sha256.New()
		ledger := must(NewLedger(hash, extension))
		for i := range 7 { // four groups, so that one core's encoders are used again
			rows[0].Arm = fmt.Sprint(i)
			if err := ledger.Write(rows); err != nil {
				t.Fatal(err)
			}
		}
		return fmt.Sprintf("%v %x", ledger.Close(), hash.Sum(nil))
	}
	for _, extension := range []string{".parquet", ".arrow"} {
		if one, many := digest(extension, 1), digest(extension, 8); one != many {
			t.Errorf("%s: one core gives %s, and eight give %s", extension, one, many)
		}
	}
}

func TestArrowLedger(t *testing.T) {
	var out bytes.Buffer
	writeLedger(t, &out, ".arrow", ledgerRows, "usd")
	batch := must(must(ipc.NewFileReader(bytes.NewReader(out.Bytes()))).Record(0))
	for name, want := range map[string]string{
		"session": `["=cmd()" "s"]`, "output_tokens": "[4 (null)]", "usd": "[{258 0} (null)]", "time": "[1000000 2000000]",
		"underserved": "[(null) true]", "label_usd": `[(null) "007"]`, "thread": `["main" "main"]`,
	} {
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
