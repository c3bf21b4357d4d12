"""Trains a model from Python, scores it on other people, and uses its features in scikit-learn.

python examples/train.py [FOLDER]

FOLDER holds a folder of clips for each gesture, with names such as wave/take1_p03.csv, from at least four people.
Without it, the animated performer stands in for them.
"""

import sys

from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from gestured import Recording, SSSFeatures, evaluate, read_recordings, save_model, train
from gestured_drivers.motion.performer import perform


def performed(gesture: str, person: int) -> Recording:
    joints = perform([gesture], seed=person).tracks[0].positions  # (frames, 25, 3) metres
    return Recording.from_array(joints, layout="kinect2", fps=30, gesture=gesture, person=person)


if len(sys.argv) > 1:
    recordings = read_recordings(sys.argv[1], labelled=True)
else:
    recordings = [performed(gesture, person) for gesture in ("salute", "bend") for person in range(1, 7)]

held_out = sorted({each.person for each in recordings})[-2:]
model = train([each for each in recordings if each.person not in held_out])
save_model(model, "my.model")

scores = evaluate(model, [each for each in recordings if each.person in held_out])
for name, own in scores.gestures.items():
    print(f"{name}: recall {own.recall:.0%}, precision {own.precision:.0%}")

clips = [each for each in recordings if each.clip]
names, people = [clip.labels[0].gesture for clip in clips], [clip.person for clip in clips]
accuracy = cross_val_score(make_pipeline(SSSFeatures(), SVC()), clips, names, groups=people, cv=GroupKFold(3))
print(f"An SVM on the starter model's features names {accuracy.mean():.0%} of the clips rightly")
