// Package model holds the value types that the rest of replay speaks in.
//
// A Call is one physical request to a model. A thread is a sequence of calls
// that share a prompt cache, and a turn is the calls of a thread that answer
// one user message. A Session is a conversation: its main thread and its
// subagents. A Spec gives a model's facts and dated Rates, and USD is an exact
// amount of money.
//
// Unknown is never zero: the zero value of a Count, a Score, a Tier or an
// Effort means "not known", and a Cost remembers whether any of it is missing.
package model
