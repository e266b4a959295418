//! Memory, queues, the event graph, programs and the device trait.
