"""A duel for two players: lean to walk, punch to score, and jump to dodge.

It needs pygame and a daemon, such as `gestured run --players 2`.
"""

import sys
from dataclasses import dataclass

import pygame

from gestured import subscribe

WIDTH, HEIGHT, FLOOR = 960, 540, 460  # pixels
SPEED, SIZE, REACH, LEAP = 420, 90, 190, 170  # pixels a second; a fighter's width; a punch's reach; a jump's height
JUMP_SECONDS, PUNCH_SECONDS = 0.9, 0.2
POINTS_TO_WIN = 5


@dataclass
class Fighter:
    player: int
    colour: str
    x: float
    facing: int  # 1 towards the right of the screen, and -1 towards the left
    points: int = 0
    jumping: float = 0  # seconds that are left
    punching: float = 0

    def walk(self, direction, seconds, rival):
        """As far as the edge of the screen, or the rival."""
        low, high = (SIZE, rival.x - SIZE) if self.facing > 0 else (rival.x + SIZE, WIDTH - SIZE)
        self.x = pygame.math.clamp(self.x + direction * SPEED * seconds, low, high)
        self.jumping, self.punching = max(self.jumping - seconds, 0), max(self.punching - seconds, 0)

    def act(self, gesture, rival):
        """Returns what happened, in words."""
        if gesture == "jump":
            self.jumping = self.jumping or JUMP_SECONDS
            return f"Player {self.player} jumps"
        self.punching = PUNCH_SECONDS
        if rival.jumping or abs(rival.x - self.x) > REACH:
            return f"Player {self.player} misses"
        self.points += 1
        if self.points < POINTS_TO_WIN:
            return f"Player {self.player} hits"
        self.points = rival.points = 0
        return f"Player {self.player} wins"

    def draw(self, screen, font, measures):
        """In grey while nobody plays it. Its trunk leans as far as the player's does."""
        colour, lean = (self.colour, measures["lean"]) if measures else ("#3a4452", 0)
        phase = self.jumping / JUMP_SECONDS
        hips = pygame.Vector2(self.x, FLOOR - 80 - 4 * LEAP * phase * (1 - phase))
        neck = hips + pygame.Vector2(0, -85).rotate(lean)
        fist = neck + pygame.Vector2(self.facing * (REACH - SIZE / 2 if self.punching else 40), 20)
        left_foot, right_foot = (hips + pygame.Vector2(side, 80) for side in (-28, 28))
        pygame.draw.lines(screen, colour, False, [left_foot, hips, right_foot], 14)
        pygame.draw.lines(screen, colour, False, [hips, neck, fist], 14)
        pygame.draw.circle(screen, colour, fist, 15)
        pygame.draw.circle(screen, colour, neck + (neck - hips) / 3, 27)
        score = font.render(f"Player {self.player}: {self.points}", True, self.colour)
        screen.blit(score, score.get_rect(center=(WIDTH / 2 - self.facing * 360, 40)))


def play(events):
    screen, clock, font = pygame.display.set_mode((WIDTH, HEIGHT)), pygame.time.Clock(), pygame.font.Font(None, 44)
    one, two = Fighter(1, "#4fd6b0", 200, 1), Fighter(2, "#ffc14d", WIDTH - 200, -1)
    news = "Lean, jump and punch"
    while not any(each.type == pygame.QUIT for each in pygame.event.get()):
        seconds, gestures = clock.tick(60) / 1000, events.poll()  # which also updates the poses and measures
        screen.fill("#0d1219")
        screen.fill("#1c2633", (0, FLOOR, WIDTH, HEIGHT - FLOOR))
        for fighter, rival in ((one, two), (two, one)):
            direction = events.holds("lean_right", fighter.player) - events.holds("lean_left", fighter.player)
            fighter.walk(direction, seconds, rival)
            for event in gestures:
                if event.player == fighter.player:
                    news = fighter.act(event.gesture, rival)
                    print(news, flush=True)
            fighter.draw(screen, font, events.measures.get(fighter.player))
        words = font.render(news if events.alive else "No daemon answers", True, "white")
        screen.blit(words, words.get_rect(center=(WIDTH / 2, FLOOR + 40)))
        pygame.display.flip()


if __name__ == "__main__":
    pygame.init()
    pygame.display.set_caption("Duel")
    with subscribe(*sys.argv[1:], gestures=["jump", "punch"]) as subscription:
        play(subscription)
