from etl.referee.seating import Player as Player
from etl.referee.seating import player_of as player_of
