"""A command centre in rclpy, which uses nothing but the messages that docs/missions.md describes.

    python own_center.py ROBOT X Y [ROBOT X Y ...]

It sends each robot to its place, prints the reports, and exits 0 if every task was done.
"""

import random
import sys

import rclpy
from geometry_msgs.msg import Point
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from swarm_nav_msgs.msg import Job, Report, Task, Transmission


class Center(Node):
    def __init__(self, tasks: list[Task]) -> None:
        super().__init__("own_center")
        self.orders = {task.number: task for task in tasks}
        self.failures = 0
        self.message = Transmission(sender=self.get_name(), is_centre=True, incarnation=random.getrandbits(64))
        self.radio = self.create_publisher(Transmission, "/swarm/radio", qos_profile_sensor_data)
        self.create_subscription(Transmission, "/swarm/radio", self.hear, qos_profile_sensor_data)
        self.create_timer(0.5, self.speak)

    def speak(self) -> None:
        self.message.sequence += 1
        self.message.tasks = list(self.orders.values())
        self.radio.publish(self.message)

    def hear(self, heard: Transmission) -> None:
        for report in heard.reports:
            if report.issuer == self.get_name() and self.orders.pop(report.number, None):
                self.failures += report.outcome != Report.DONE
                print(f"{heard.sender}: {report.reason or 'done'}")


def main(words: list[str]) -> int:
    places = zip(words[::3], map(float, words[1::3]), map(float, words[2::3]), strict=True)
    jobs = [(robot, Job(kind=Job.GO, places=[Point(x=x, y=y)])) for robot, x, y in places]
    rclpy.init()
    center = Center([Task(number=random.getrandbits(64), robot=robot, job=job) for robot, job in jobs])
    while center.orders:
        rclpy.spin_once(center)
    return int(center.failures > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
