"""What mahjong is made of: tiles, melds, rules, events, actions and their notation."""
