package exchange

// EraseQueues deletes all that this machine's hub has kept. The links that use the hub connect again,
// and each end queues once more what the other has yet to store.
func (s *Service) EraseQueues() error { return s.hub.Erase() }
