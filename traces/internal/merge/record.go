package merge

import "github.com/replay/replay/model"

// AppendRecord encodes some texts and a call, which may be nil, for a spill other
// than a Merger's.
func AppendRecord(record []byte, call *model.Call, texts ...string) []byte {
	e := encoder(record)
	if e.texts(texts...); call != nil {
		e.call(call, &model.Call{})
	}
	return e
}

// ReadRecord reads what AppendRecord wrote. It must be given as many texts.
func ReadRecord(record []byte, texts ...*string) (call *model.Call) {
	d := decoder(record)
	for _, text := range texts {
		*text = d.text()
	}
	if len(d) > 0 {
		call = new(model.Call)
		d.call(call)
	}
	return call
}
