"""Simon says: do the gesture on the screen before the bar runs out. Needs pygame, and a daemon or the demo."""

import itertools
import sys

import pygame

from gestured import subscribe

SECONDS_A_TURN = 12
ASKED = ("wave", "clap", "kick", "punch", "bend")


def play(events):
    screen, clock = pygame.display.set_mode((900, 500)), pygame.time.Clock()
    large, small = pygame.font.Font(None, 160), pygame.font.Font(None, 44)
    turns = itertools.cycle(ASKED)
    wanted, left, score = next(turns), SECONDS_A_TURN, 0
    while not any(each.type == pygame.QUIT for each in pygame.event.get()):
        for event in events.poll():  # never waits, so the game keeps its frame rate
            if event.gesture == wanted:
                score += 1
                print(f"{wanted}: {score} points", flush=True)
                wanted, left = next(turns), SECONDS_A_TURN
        left -= clock.tick(60) / 1000 * events.alive
        if left <= 0:
            wanted, left = next(turns), SECONDS_A_TURN

        screen.fill("#0d1219")
        words = large.render(wanted if events.alive else "no daemon", True, "white")
        screen.blit(words, words.get_rect(center=screen.get_rect().center))
        screen.blit(small.render(f"Score {score}", True, "#4fd6b0"), (24, 24))
        screen.fill("#ffc14d", (0, 480, 900 * left / SECONDS_A_TURN, 20))
        pygame.display.flip()


if __name__ == "__main__":
    pygame.init()
    with subscribe(*sys.argv[1:]) as subscription:
        play(subscription)
