# scripts/package merges every YAML file of this folder into the template that Chalice makes from app.py.
Description: pricedawn - crawls competitors' shops every night and mails a price report every morning

Parameters:
  Stage:
    Type: String
    AllowedPattern: "[a-z][a-z0-9]{0,15}"
    Description: Part of every name, so that several stacks can share an account.
  AlarmEmail:
    Type: String
    Default: ""
    Description: Subscribed to the alarms' topic.
  FetcherMemory:
    Type: Number
    Default: 512
    MinValue: 256
    MaxValue: 10240
    Description: MiB. Most of the bill for Lambda is this times the night's length.
  FetcherSubnets:
    Type: String
    Default: ""
    Description: Ids of private subnets behind a NAT gateway, with commas between, for a fixed address.
  FetcherSecurityGroups:
    Type: String
    Default: ""
    Description: Ids, with commas between. Needed with FetcherSubnets.
  CatalogBucket:
    Type: String
    Default: ""
    Description: Another bucket, when the settings name a file as s3://BUCKET/KEY.
  LogDays:
    Type: Number
    Default: 30
    AllowedValues: [7, 14, 30, 60, 90, 180, 365]
  UseRetainedTable: &retained
    Type: String
    Default: "no"
    AllowedValues: ["yes", "no"]
    Description: A deleted stack of this stage left it behind. scripts/deploy finds that out.
  UseRetainedBucket: *retained
  UseRetainedSecret: *retained

Conditions:
  HasAlarmEmail: !Not [!Equals [!Ref AlarmEmail, ""]]
  HasSubnets: !And [!Not [!Equals [!Ref FetcherSubnets, ""]], !Not [!Equals [!Ref FetcherSecurityGroups, ""]]]
  HasCatalogBucket: !Not [!Equals [!Ref CatalogBucket, ""]]
  MakesTable: !Equals [!Ref UseRetainedTable, "no"]
  MakesBucket: !Equals [!Ref UseRetainedBucket, "no"]
  MakesSecret: !Equals [!Ref UseRetainedSecret, "no"]

Outputs:
  BotPage:
    Description: For info_url under [bot].
    Value: !Sub ${Api.ApiEndpoint}/bot
  AlarmTopic:
    Value: !Ref AlarmTopic
