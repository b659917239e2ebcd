# What a sender knows. It holds nothing static: /swarm/town has that.

BuildingInfo[] buildings
BlockageInfo[] blockages
VictimInfo[] victims
PositionInfo[] positions
TransferInfo[] transfers
TeamInfo[] teams
