-- A checkout that goes well writes nothing to any of this.

CREATE INDEX history_command_idx ON history (substring(facts FROM '"action":"(\w+)"'), at) WHERE kind <> 'transition';

-- As a rule a partner creates an order and the system moves it on. These are the exceptions.
CREATE INDEX history_unusual_actor_idx ON history (actor, to_state, at) WHERE (actor = 'system') = (to_state = 'created');

CREATE INDEX cases_open_order ON cases (order_id) WHERE closed_at IS NULL;
