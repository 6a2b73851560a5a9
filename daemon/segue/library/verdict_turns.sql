-- Format 2: the order in which the ranking learns from keeps and rejects. It passes over those that have no turn.

ALTER TABLE verdicts ADD COLUMN turn INTEGER;
UPDATE verdicts SET turn = CAST(strftime('%s', judged) AS INTEGER) WHERE verdict != '';
CREATE INDEX verdicts_by_turn ON verdicts (turn);
